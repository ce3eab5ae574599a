# A metro station on three floors in its busiest quarter of an hour. Trains call at an island platform every
# two minutes in each direction. People cross a signalled road to the entrance, and pass a line of fare gates.
model: station
duration: 1800
record_every: 10

floors:
  street:
    z: 0
    walkable:
      - POLYGON ((0 0, 6 0, 6 30, 0 30, 0 0))             # the far pavement
      - POLYGON ((6 10, 16 10, 16 20, 6 20, 6 10))        # the way over the road
      - POLYGON ((16 0, 50 0, 50 30, 16 30, 16 0))        # the forecourt
    exits:
      high_street: POLYGON ((0 29, 6 29, 6 30, 0 30, 0 29))
      park: POLYGON ((16 29, 24 29, 24 30, 16 30, 16 29))
    crossings:
      road:
        area: POLYGON ((6 10, 16 10, 16 20, 6 20, 6 10))
        cycle: {open: 30, shut: 30}
    pickups:
      bus:
        area: POLYGON ((30 25, 48 25, 48 30, 30 30, 30 25))
        every: 120
        capacity: 60

  concourse:
    z: -5
    walkable: POLYGON ((47 0, 95 0, 95 30, 47 30, 47 0))
    obstacles:                                            # the walls of the shops
      - POLYGON ((53 0, 53.3 0, 53.3 4, 53 4, 53 0))
      - POLYGON ((63.7 0, 64 0, 64 4, 63.7 4, 63.7 0))
      - POLYGON ((53 26, 53.3 26, 53.3 30, 53 30, 53 26))
      - POLYGON ((63.7 26, 64 26, 64 30, 63.7 30, 63.7 26))
    attractors:
      bakery:
        area: POLYGON ((53.3 0, 63.7 0, 63.7 4, 53.3 4, 53.3 0))
        dwell: {mean: 40, sd: 12}
        share: 0.2
      bookshop:
        area: POLYGON ((53.3 26, 63.7 26, 63.7 30, 53.3 30, 53.3 26))
        dwell: {min: 30, max: 90}
        capture: true
        share: 0.4
    seats:
      benches:
        positions: [[66, 0.6], [66.7, 0.6], [67.4, 0.6], [68.1, 0.6],
                    [70, 0.6], [70.7, 0.6], [71.4, 0.6], [72.1, 0.6]]
        dwell: {min: 30, max: 60}
        share: 0.25
    gates:
      fare_gates:
        line: LINESTRING (78 0, 78 30)
        inside: [85, 15]
        inward: 6
        outward: 8

  platform:
    z: -10
    walkable: POLYGON ((104 6, 184 6, 184 24, 104 24, 104 6))
    trains:
      eastbound:
        area: POLYGON ((112 6, 182 6, 182 11, 112 11, 112 6))
        doors: [[116, 6], [125, 6], [134, 6], [143, 6], [152, 6], [161, 6], [170, 6], [179, 6]]
        first: 30
        every: 120
        dwell: 40
        capacity: 150
      westbound:
        area: POLYGON ((112 19, 182 19, 182 24, 112 24, 112 19))
        doors: [[116, 24], [125, 24], [134, 24], [143, 24], [152, 24], [161, 24], [170, 24], [179, 24]]
        first: 90
        every: 120
        dwell: 40
        capacity: 150

stairs:
  entrance_stair:
    top: {floor: street, at: [38, 15]}
    bottom: {floor: concourse, at: [47, 15]}
    width: 4
  platform_stair:
    top: {floor: concourse, at: [95, 15]}
    bottom: {floor: platform, at: [104, 15]}
    width: 4

escalators:
  entrance_down:
    top: {floor: street, at: [38, 11]}
    bottom: {floor: concourse, at: [47, 11]}
    direction: down
  entrance_up:
    top: {floor: street, at: [38, 19]}
    bottom: {floor: concourse, at: [47, 19]}
    direction: up
  platform_down:
    top: {floor: concourse, at: [95, 11]}
    bottom: {floor: platform, at: [104, 11]}
    direction: down
  platform_up:
    top: {floor: concourse, at: [95, 19]}
    bottom: {floor: platform, at: [104, 19]}
    direction: up

crowds:
  - name: to_the_east
    floor: street
    area: POLYGON ((0 0, 6 0, 6 2, 0 2, 0 0))
    rate: 0.8
    end: 900
    route: [bakery, eastbound]
  - name: to_the_west
    floor: street
    area: POLYGON ((26 0, 34 0, 34 2, 26 2, 26 0))
    rate: 0.7
    end: 900
    route: [westbound]
  - name: families
    floor: street
    area: POLYGON ((16 0, 22 0, 22 2, 16 2, 16 0))
    rate: 0.2
    end: 800
    group_size: {min: 2, max: 4}
    desired_speed: {mean: 1.1, sd: 0.15}
    route: [bookshop, benches, westbound]
  - name: from_the_west
    train: eastbound
    count: 120
    end: 900
    route: [high_street]
  - name: from_the_east
    train: westbound
    count: 100
    end: 900
    route: [park]
  - name: to_the_bus
    train: westbound
    count: 25
    end: 900
    route: [bus]
