id: https://example.org/shipping
name: shipping-lab
description: 'Parcels, with "quotes", a \backslash and <b>markup</b>.'
prefixes:
  linkml: https://w3id.org/linkml/
  shipping: https://example.org/shipping/
default_prefix: shipping
default_range: string
imports: [linkml:types]
settings:
  digit: "[0-9]"

types:
  Percent:
    typeof: integer
    minimum_value: 0
    maximum_value: 100

enums:
  delivery state:
    permissible_values:
      in transit:
      'said "done"':
      "no":

slots:
  trackingID:
    identifier: true
    pattern: "^T[0-9]+$"
  weight:
    range: float
    minimum_value: 0
  heavy weight:
    is_a: weight

classes:
  Anything:
    class_uri: linkml:Any
  Labels:
    extra_slots: {allowed: true}
  Stamped:
    mixin: true
    attributes:
      day: {range: date}
      moment: {range: datetime}
      hour: {range: time}
  Parcel:
    description: |
      Ends with a quote, has """three""" of them, \N{nothing} | and <script>x</script>
      on "two lines"
    mixins: [Stamped]
    slots: [trackingID, weight]
    attributes:
      from: {required: true}
      to_dict: {range: boolean}
      state: {range: delivery state, ifabsent: delivery state(in transit)}
      tries: {range: integer, ifabsent: int(1)}
      full: {range: Percent}
      list: {multivalued: true, maximum_cardinality: 2}
      corner: {range: decimal, multivalued: true, exact_cardinality: 2}
      postcode: {alias: zip, structured_pattern: {syntax: "{digit}{4}", interpolated: true}}
      page: {range: uri}
      token: {range: ncname}
      labels: {range: Labels}
      note: {range: Anything}
      replaces: {range: Parcel}
      inside: {range: Parcel, multivalued: true, inlined_as_list: true}
  Crate:
    is_a: Parcel
    slots: [heavy weight]
    slot_usage:
      weight: {required: true, minimum_value: 10}
  Vehicle:
    abstract: true
    attributes:
      kind: {designates_type: true}
      seats: {range: integer}
  Van:
    is_a: Vehicle
    attributes:
      plate: {required: true}
  Bike:
    is_a: Vehicle
    extra_slots: {allowed: true}
    attributes: {str: {}, dict: {}}
  Door:
    attributes:
      street: {required: true}
  Locker:
    attributes:
      number: {range: integer, required: true}
  Destination:
    union_of: [Door, Locker]
  Tour:
    tree_root: true
    attributes:
      parcels: {range: Parcel, multivalued: true, inlined_as_list: true, required: true, minimum_cardinality: 1}
      vehicle: {range: Vehicle}
      end: {range: Destination}
      stops:
        multivalued: true
        any_of: [{range: Door}, {range: integer, minimum_value: 1}, {range: string, equals_string: depot}]
      code:
        any_of: [{range: integer}, {range: string, multivalued: true}]
