studies: [scaling, crowd, scenarios]
scaling:
  n_p: [24]
  n_iter: [3, 1e6]
  variants: [baseline, grid]
  threads: [1]
  repeats: 2
  fixed_density: null
  accuracy: {n_p: 40, n_iter: 2}
  max_work: {baseline: 1e5, grid: 1e5}
crowd:
  n_p: [30]
  n_iter: 20
  seeds: [0, 1]
  warm_up: 1
scenarios:
  names: ["it's $a {b}<b>.yaml"]
peers:
  repeats: 1
  against_c: [{variant: grid, n_p: 50, goal: 1}]
  against_jupedsim: []
  halls: []
