from .model import ScriptedModel as ScriptedModel
from .script import Call as Call
from .script import Reply as Reply
from .script import Request as Request
from .script import ScriptError as ScriptError
from .server import Bill as Bill
from .server import BillingServer as BillingServer
