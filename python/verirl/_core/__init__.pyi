from . import math as math
from . import sokoban as sokoban
