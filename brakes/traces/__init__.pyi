from .recorder import Recorder as Recorder
from .reviews import Review as Review
from .reviews import load_review as load_review
from .reviews import read_review as read_review
from .run import Run as Run
from .run import load_run as load_run
