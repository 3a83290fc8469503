id: https://example.org/garage
name: garage
imports: [linkml:types]
enums:
  Fuel:
    permissible_values:
      petrol:
      leaded: {deprecated: No longer sold.}
classes:
  Garage:
    tree_root: true
    attributes:
      fax: {description: Where to send forms., deprecated: Write an email.}
      phone: {deprecated: false}
      cars: {range: Car, multivalued: true}
      pumps: {range: Pump, multivalued: true}
  Car:
    attributes:
      fuels: {range: Fuel, multivalued: true}
  Steamer:
    is_a: Car
    deprecated: true
    deprecated_element_has_exact_replacement: Car
    attributes:
      boiler: {required: true}
  Pump:
    attributes:
      number: {key: true}
      fuel: {range: Fuel}
