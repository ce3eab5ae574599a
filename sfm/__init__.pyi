from sfm.analysis.areas import classic_density as classic_density
from sfm.analysis.areas import density_and_speed as density_and_speed
from sfm.analysis.areas import speeds as speeds
from sfm.analysis.folder import write_analysis as write_analysis
from sfm.analysis.journeys import journeys as journeys
from sfm.analysis.lanes import lanes as lanes
from sfm.analysis.lines import crossings as crossings
from sfm.analysis.lines import flow as flow
from sfm.analysis.lines import steady_frames as steady_frames
from sfm.analysis.maps import maps as maps
from sfm.analysis.measures import Analysis as Analysis
from sfm.analysis.measures import analyse as analyse
from sfm.analysis.voronoi import voronoi as voronoi
from sfm.analysis.voronoi import voronoi_cells as voronoi_cells
from sfm.api.runs import Run as Run
from sfm.api.runs import run as run
from sfm.api.simulation import Simulation as Simulation
from sfm.errors import InputError as InputError
from sfm.figures.measures import draw_analysis as draw_analysis
from sfm.spec.scenario import Scenario as Scenario
from sfm.spec.scenario import load_scenario as load_scenario
from sfm.tables.exports import export as export
from sfm.tables.exports import to_pedpy as to_pedpy
from sfm.tables.trajectory import Trajectory as Trajectory
from sfm.tables.trajectory import open_trajectory as open_trajectory

__version__: str
