id: https://example.org/library
name: library
description: Dictionaries, conditions, arrays and the other features that shipping.yaml leaves out.
prefixes: {lib: "https://example.org/library/"}
default_prefix: lib
default_range: string
imports: [linkml:types]

enums:
  Print:
    permissible_values: {hardback: , paperback: , scroll: }
  Format:
    inherits: [Print]
    include: [{permissible_values: {audio: }}]
    minus: [{permissible_values: {scroll: }}]
  Subject:
    reachable_from: {source_nodes: ["lib:Subject"]}

slots:
  related: {}
  sequel: {is_a: related}

classes:
  Furniture:
    abstract: true
    attributes:
      legs: {range: integer}
  Shelf:
    attributes:
      code: {key: true}
      height: {range: integer}
  Tags:
    attributes:
      title: {}
    extra_slots:
      range_expression: {range: integer}
  Book:
    attributes:
      isbn: {identifier: true}
      title: {required: true}
      author: {}
      format: {range: Format}
      subject: {range: Subject}
      minutes: {range: integer}
      pages: {range: integer}
      year: {range: integer, none_of: [{equals_number: 0}]}
      copies: {range: integer, exactly_one_of: [{maximum_value: 5}, {minimum_value: 5}]}
      mark: {pattern: "^[A-Z]", any_of: [{pattern: "1$"}, {pattern: "2$"}]}
      slug: {all_of: [{pattern: "^a"}, {pattern: "z$"}]}
      stars: {range: integer, multivalued: true, has_member: {minimum_value: 4}, all_members: {maximum_value: 5}}
      link: {subproperty_of: related}
    unique_keys:
      edition: {unique_key_slots: [title, author]}
    rules:
      - title: A recording has a length
        preconditions: {slot_conditions: {format: {equals_string: audio}}}
        postconditions: {slot_conditions: {minutes: {required: true}, pages: {value_presence: ABSENT}}}
  Reader:
    attributes:
      email: {}
      phone: {}
      banned: {range: boolean}
    exactly_one_of:
      - slot_conditions: {email: {required: true}}
      - slot_conditions: {phone: {required: true}}
    none_of:
      - slot_conditions: {banned: {value_presence: PRESENT}}
  Library:
    tree_root: true
    attributes:
      books: {range: Book, multivalued: true, inlined: true}
      shelves: {range: Shelf, multivalued: true, inlined: true}
      readers: {range: Reader, multivalued: true}
      owner: {range: Reader, range_expression: {slot_conditions: {email: {required: true}}}}
      desk: {range: Furniture}
      tags: {range: Tags}
      plan: {range: integer, array: {dimensions: [{exact_cardinality: 2}, {}]}}
