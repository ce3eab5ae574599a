from sfm.api.runs import Run as Run
from sfm.api.runs import run as run
from sfm.api.simulation import Simulation as Simulation
from sfm.errors import InputError as InputError
from sfm.spec.scenario import Scenario as Scenario
from sfm.spec.scenario import load_scenario as load_scenario

__version__: str
