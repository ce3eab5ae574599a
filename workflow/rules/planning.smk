# Faster planning of thousands of jobs. Nothing here changes what is planned.

import gc
from unittest.mock import patch

from snakemake.common import get_function_params
from snakemake.jobs import Job as SnakemakeJob

# Nearly every object that planning makes lives to the end, so looking for garbage finds none.
gc.set_threshold(200_000)

# Snakemake inspects the signature of a rule's function twice on every call.
for user in ("snakemake.common", "snakemake.rules"):
    patch(f"{user}.get_function_params", cache(get_function_params)).start()

# A dry run spells out each command twice, even when it prints none.
if workflow.output_settings.dryrun and not workflow.output_settings.printshellcmds:
    patch.object(SnakemakeJob, "shellcmd", None).start()
