from .recorder import Recorder as Recorder
from .reviews import Review as Review
from .reviews import load_review as load_review
