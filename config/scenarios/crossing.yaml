# Two streams cross at right angles, in corridors that are 4 m wide.
model: station
duration: 200
walkable:
  - POLYGON ((0 10, 24 10, 24 14, 0 14, 0 10))
  - POLYGON ((10 0, 14 0, 14 24, 10 24, 10 0))
exits:
  east: POLYGON ((23 10, 24 10, 24 14, 23 14, 23 10))
  north: POLYGON ((10 23, 14 23, 14 24, 10 24, 10 23))
crowds:
  - name: eastbound
    area: POLYGON ((0 10, 2 10, 2 14, 0 14, 0 10))
    count: 90
    rate: 1.5
    route: [east]
  - name: northbound
    area: POLYGON ((10 0, 14 0, 14 2, 10 2, 10 0))
    count: 90
    rate: 1.5
    route: [north]
measure:
  lines:
    east: LINESTRING (16 10, 16 14)
    north: LINESTRING (10 16, 14 16)
  areas:
    junction: POLYGON ((10 10, 14 10, 14 14, 10 14, 10 10))
