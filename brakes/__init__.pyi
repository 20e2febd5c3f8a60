from .errors import BrakesError as BrakesError
from .errors import InputError as InputError
from .errors import SetupError as SetupError
