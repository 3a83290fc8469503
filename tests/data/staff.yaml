id: https://example.org/staff
name: staff
prefixes: {linkml: "https://w3id.org/linkml/"}
default_range: string
imports: [linkml:types]
classes:
  Staff:
    tree_root: true
    attributes:
      people: {range: Person, multivalued: true}
  Person:
    attributes:
      name: {required: true}
      age: {range: integer, minimum_value: 0}
      zip: {}
      note: {}
      retired: {range: boolean}
  parking place:
    attributes:
      Level: {range: integer}
