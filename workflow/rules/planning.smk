# Faster planning of thousands of jobs. Nothing here changes what is planned.

from unittest.mock import patch

from snakemake.common import get_function_params
from snakemake.jobs import Job as SnakemakeJob

from sfm.collector import collect_rarely

collect_rarely()

# Snakemake inspects the signature of a rule's function twice on every call.
for user in ("snakemake.common", "snakemake.rules"):
    patch(f"{user}.get_function_params", cache(get_function_params)).start()

# A dry run spells out each command twice, even when it prints none.
if workflow.output_settings.dryrun and not workflow.output_settings.printshellcmds:
    patch.object(SnakemakeJob, "shellcmd", None).start()
