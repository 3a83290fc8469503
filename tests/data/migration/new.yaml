id: https://example.org/zoo
name: zoo
imports: [linkml:types]
enums:
  Diet: {permissible_values: {carnivore: {aliases: [meat]}, plants: }}
  Side: {permissible_values: {left: , right: }}
classes:
  Zoo:
    tree_root: true
    attributes:
      title: {}
      animals: {range: Animal, multivalued: true}
      keeper: {range: Keeper, multivalued: true}
      notes: {aliases: [note], multivalued: true}
      menus: {range: Menu, multivalued: true}
      signs: {any_of: [{range: Arrow}, {range: Board}], multivalued: true}
      extras: {range: Free}
      side: {range: Side}
      first: {alias: b}
      second: {alias: c}
  Animal:
    attributes:
      kind: {designates_type: true}
      name: {aliases: [title]}
      diet: {range: Diet}
      legs: {range: integer, maximum_value: 8, required: true, ifabsent: int(4)}
  Lion: {is_a: Animal, aliases: [Cat]}
  Keeper:
    extra_slots: {allowed: true}
    attributes: {title: {alias: job}}
  Menu:
    attributes: {day: {key: true}, diet: {range: Diet}}
  Arrow:
    attributes: {length: {range: integer, aliases: [size]}}
  Board:
    attributes: {size: {range: string}}
  Free: {extra_slots: {allowed: true}}
