id: https://example.org/harvest
name: harvest
prefixes: {linkml: "https://w3id.org/linkml/"}
default_range: string
imports: [linkml:types]
classes:
  Orchard:
    tree_root: true
    attributes:
      trees: {range: Tree, multivalued: true, inlined_as_list: true}
      harvests: {range: Harvest, multivalued: true, inlined_as_list: true}
  Tree:
    attributes:
      id: {identifier: true}
      variety: {required: true}
  Harvest:
    attributes:
      id: {identifier: true}
      tree: {range: Tree, required: true}
      picked: {range: date}
      crates: {range: integer, minimum_value: 0}
      kilograms: {range: float, minimum_value: 0}
      grade: {range: Grade}
      picker: {pattern: "^[A-Z]"}
enums:
  Grade: {permissible_values: {extra: , first: , second: }}
