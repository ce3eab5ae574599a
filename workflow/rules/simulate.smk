# What all simulations share.

from sfm.spec.base import validate
from sfm.spec.job import Job


def cell_of(wildcards):
    return Cell.named(wildcards.variant, wildcards.cell)


def kernels(model, variant):
    # Not `ancient`: when such an input's job reruns, Snakemake misses changed params downstream of it.
    return f"results/kernels/{model}-{variant}.json"


def smallest_job(wildcards):
    scenario = {"model": wildcards.model, "n_p": 2, "n_iter": 1}
    return validate(Job, {"scenario": scenario, "variant": wildcards.variant}, "file name")


# Once for each variant, so that the jobs of a grid do not all compile the same kernels.
rule compile:
    output:
        update("results/kernels/{model}-{variant}.json"),
    log:
        "results/logs/kernels/{model}-{variant}.log",
    resources:
        machine=1,
    params:
        **call("compile", simulates=lambda wildcards: [smallest_job(wildcards)]),
    shell:
        COMMAND
