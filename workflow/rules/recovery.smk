# Receipts, not .snakemake/, have the last word on which results are current. Snakemake has no hooks for this,
# so four of its methods are replaced; `patch` fails if a later version lacks one.

from unittest.mock import patch

from snakemake.dag import DAG
from snakemake.logging import logger
from snakemake.persistence import PersistenceBase

from sfm.jobs.receipt import fingerprint, objection


async def plan_with_receipts(dag, plan=DAG.update_needrun, **options):
    """Plan as Snakemake does, then add the jobs whose results it would wrongly keep."""
    await plan(dag, **options)
    if not workflow.is_main_process:
        return
    known = cache(fingerprint)
    kept = [
        job
        for job in dag.jobs
        if job.rule.shellcmd == COMMAND and not (dag.needrun(job) or dag.finished(job))
    ]
    doubted = {
        job: why
        for job in kept
        if (why := objection(job.params.request, [*map(Path, job.input)], [*map(Path, job.output)], known))
    }
    for job, why in doubted.items():
        logger.info(f"sfm: {why}; it will be made again")
        dag.forcefiles.update(job.output)
    if doubted:
        await plan(dag)


patch.object(DAG, "update_needrun", plan_with_receipts).start()

# A job that was running when Snakemake died may have finished all the same. Its receipt tells.
patch.object(DAG, "check_incomplete").start()

# Jobs replace files whole, and outputs are flagged `update`, so an earlier result is safe where it is.
# Snakemake would copy it away and, after a failure, back in place, which a full disk or a kill cuts short.
patch.object(PersistenceBase, "backup_output", lambda self, path: None).start()
patch.object(PersistenceBase, "restore_output", lambda self, path: path.exists()).start()
