# A metro station on three floors in its busiest quarter of an hour. Trains call at an island platform every
# two minutes in each direction. People cross a signalled road to the entrance, and pass a line of fare gates.
model: station
duration: 1800
record_every: 10

floors:
  street:
    z: 0
    walkable:
      - POLYGON ((-34 0, -4 0, -4 30, -34 30, -34 0))         # the forecourt
      - POLYGON ((-34 0, -34 30, -40 30, -40 0, -34 0))       # the near pavement
      - POLYGON ((-50 10, -40 10, -40 20, -50 20, -50 10))    # the way over the road
      - POLYGON ((-56 0, -50 0, -50 30, -56 30, -56 0))       # the far pavement
    exits:
      high_street: POLYGON ((-56 29, -50 29, -50 30, -56 30, -56 29))
      park: POLYGON ((-40 0, -33 0, -33 1, -40 1, -40 0))
    crossings:
      road:
        area: POLYGON ((-50 10, -40 10, -40 20, -50 20, -50 10))
        cycle: {open: 30, shut: 30}
    pickups:
      bus:
        area: POLYGON ((-34 25, -18 25, -18 30, -34 30, -34 25))
        every: 150
        capacity: 60

  concourse:
    z: -5
    walkable: POLYGON ((-10 0, 62 0, 62 30, -10 30, -10 0))
    obstacles:
      - POLYGON ((-2 0, -1.7 0, -1.7 5, -2 5, -2 0))          # the walls of the shops
      - POLYGON ((8 0, 8.3 0, 8.3 5, 8 5, 8 0))
      - POLYGON ((-2 25, -1.7 25, -1.7 30, -2 30, -2 25))
      - POLYGON ((8 25, 8.3 25, 8.3 30, 8 30, 8 25))
    attractors:
      bakery:
        area: POLYGON ((-1.7 0, 8 0, 8 4, -1.7 4, -1.7 0))
        dwell: {mean: 40, sd: 12}
        share: 0.2
      bookshop:
        area: POLYGON ((-1.7 26, 8 26, 8 30, -1.7 30, -1.7 26))
        dwell: {min: 30, max: 120}
        capture: true
        share: 0.4
    seats:
      benches:
        positions: [[10, 29.4], [10.7, 29.4], [11.4, 29.4], [12.1, 29.4], [13.5, 29.4], [14.2, 29.4],
                    [14.9, 29.4], [15.6, 29.4]]
        dwell: {min: 30, max: 90}
        share: 0.25
    gates:
      fare_gates:
        line: LINESTRING (22 0, 22 30)
        inside: [30, 15]
        inward: 6
        outward: 8

  platform:
    z: -11
    walkable: POLYGON ((10 6, 120 6, 120 24, 10 24, 10 6))
    trains:
      eastbound:
        area: POLYGON ((54 6, 118 6, 118 11.5, 54 11.5, 54 6))
        doors: [[56, 6], [64, 6], [72, 6], [80, 6], [88, 6], [96, 6], [104, 6], [112, 6]]
        first: 30
        every: 120
        dwell: 40
        capacity: 150
      westbound:
        area: POLYGON ((54 18.5, 118 18.5, 118 24, 54 24, 54 18.5))
        doors: [[56, 24], [64, 24], [72, 24], [80, 24], [88, 24], [96, 24], [104, 24], [112, 24]]
        first: 90
        every: 120
        dwell: 40
        capacity: 150

stairs:
  entrance_stair:
    bottom: {floor: concourse, at: [-10, 15]}
    top: {floor: street, at: [-18.7, 15]}
    width: 4
  platform_stair:
    bottom: {floor: platform, at: [50.4, 15]}
    top: {floor: concourse, at: [40, 15]}
    width: 4

escalators:
  entrance_down:
    bottom: {floor: concourse, at: [-10, 11]}
    top: {floor: street, at: [-18.7, 11]}
    direction: down
  entrance_up:
    bottom: {floor: concourse, at: [-10, 19]}
    top: {floor: street, at: [-18.7, 19]}
    direction: up
  platform_down:
    bottom: {floor: platform, at: [50.4, 11]}
    top: {floor: concourse, at: [40, 11]}
    direction: down
  platform_up:
    bottom: {floor: platform, at: [50.4, 19]}
    top: {floor: concourse, at: [40, 19]}
    direction: up

crowds:
  - name: to_the_east
    floor: street
    area: POLYGON ((-56 0, -50 0, -50 2, -56 2, -56 0))
    rate: 0.8
    end: 900
    route: [bakery, eastbound]
  - name: to_the_west
    floor: street
    area: POLYGON ((-30 0, -22 0, -22 2, -30 2, -30 0))
    rate: 0.7
    end: 900
    route: [westbound]
  - name: families
    floor: street
    area: POLYGON ((-40 28, -35 28, -35 30, -40 30, -40 28))
    rate: 0.2
    end: 900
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
