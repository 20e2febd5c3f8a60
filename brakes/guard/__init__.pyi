from .budget import Budget as Budget
from .budget import Usage as Usage
from .stop import Loop as Loop
from .stop import Stop as Stop
from .stop import Stopped as Stopped
