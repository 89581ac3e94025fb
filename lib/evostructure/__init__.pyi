from . import problems as problems
from .analysis.structure import Structure as Structure
from .objective.journal import read_journal as read_journal
from .objective.spaces import Bits as Bits
from .objective.spaces import Choices as Choices
from .search.optimize import maximize as maximize
from .search.optimize import minimize as minimize
