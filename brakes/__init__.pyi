from .errors import BrakesError as BrakesError
from .errors import InputError as InputError
from .errors import SetupError as SetupError
from .schemas.case import Case as Case
from .schemas.case import Document as Document
from .schemas.decision import Decision as Decision
from .schemas.policy import Policy as Policy
from .schemas.policy_file import load_policy as load_policy
