# Every table and figure from few, short runs. These keys replace those of config.yaml.
scaling:
  n_p: [64, 1024]
  n_iter: [2, 8]
  variants: [baseline, simd, grid]
  min_threaded_work: 8e6
  fixed_density: {n_p: [1000, 10000], variants: [grid]}
  accuracy: {n_p: 1024, n_iter: 3}

crowd:
  n_p: [150, 1000]
  n_iter: 300
  seeds: [0, 1, 2]
  warm_up: 20

scenarios:
  names: [bottleneck]

designs:
  set: # one train each way
    record_every: 40
    crowds.to_the_east.end: 20
    crowds.to_the_west.end: 20
    crowds.families.end: 20
    crowds.from_the_west.end: 100
    crowds.from_the_east.end: 100
    crowds.to_the_bus.count: 0
  vary:
    - {key: floors.concourse.gates.fare_gates.outward, values: [3, 8]}
  seeds: [0, 1]

validation:
  batches:
    - name: station
      cases: [one_way, doors, rimea1, rimea5, rimea6, rimea7, rimea10, rimea16, imo4]
      models: [design, laboratory]
      seeds: [501, 502]
      most_points: 3
    - name: helbing
      cases: [one_way, lanes, alternation, door_strides]
      models: [helbing]
      seeds: [501, 502]
      most_points: 3
