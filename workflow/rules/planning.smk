# Faster planning and scheduling of thousands of jobs. Nothing here changes what is planned.

from unittest.mock import patch

from snakemake.common import get_function_params
from snakemake.jobs import Job as SnakemakeJob
from snakemake.scheduling.job_scheduler import JobScheduler

from sfm.collector import collect_rarely

collect_rarely()

# Snakemake inspects the signature of a rule's function twice on every call.
for user in ("snakemake.common", "snakemake.rules"):
    patch(f"{user}.get_function_params", cache(get_function_params)).start()

# A dry run spells out each command twice, even when it prints none.
if workflow.output_settings.dryrun and not workflow.output_settings.printshellcmds:
    patch.object(SnakemakeJob, "shellcmd", None).start()


# For its limit on jobs a second, the scheduler sets a timer in every round, and each job that ends adds a round.
# They soon fill a core, beside the timings. The end of a job wakes it anyway.
def wake_later_if_limited(scheduler, delay, wake_later=JobScheduler._schedule_reevalutation):
    limiter = scheduler.job_rate_limiter
    if not scheduler.running or limiter is None or limiter.get_free_jobs() == 0:
        wake_later(scheduler, delay)


patch.object(JobScheduler, "_schedule_reevalutation", wake_later_if_limited).start()
