id: https://example.org/people
name: people
description: A register of people, made up for the benchmark.
prefixes:
  linkml: https://w3id.org/linkml/
  people: https://example.org/people/
default_prefix: people
default_range: string
imports: [linkml:types]

enums:
  Kinship:
    permissible_values: {parent: , child: , sibling: }

classes:
  Register:
    tree_root: true
    attributes:
      people: {range: Person, multivalued: true, inlined_as_list: true}
      employers: {range: Employer, multivalued: true, inlined_as_list: true}
  Named:
    abstract: true
    attributes:
      id: {identifier: true}
      name: {required: true}
      nicknames: {multivalued: true}
  Person:
    is_a: Named
    attributes:
      email: {pattern: '^\S+@\S+$'}
      age: {range: integer, minimum_value: 0, maximum_value: 150}
      home: {range: Address}
      jobs: {range: Job, multivalued: true}
      relatives: {range: Relative, multivalued: true}
  Employer:
    is_a: Named
    attributes:
      founded: {range: date}
  Address:
    attributes: {street: {}, city: {}, postcode: {}}
  Job:
    attributes:
      employer: {range: Employer}
      since: {range: date}
      ongoing: {range: boolean}
  Relative:
    attributes:
      person: {range: Person, required: true}
      kinship: {range: Kinship, required: true}
