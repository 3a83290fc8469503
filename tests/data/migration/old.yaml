id: https://example.org/zoo
name: zoo
imports: [linkml:types]
enums:
  Diet: {permissible_values: {meat: , plants: }}
  Side: {permissible_values: {left: {deprecated_element_has_exact_replacement: right}, right: {deprecated_element_has_exact_replacement: left}}}
classes:
  Zoo:
    tree_root: true
    attributes:
      title: {}
      animals: {range: Animal, multivalued: true}
      keeper: {range: Keeper}
      note: {}
      menus: {range: Menu, multivalued: true}
      signs: {any_of: [{range: Arrow}, {range: Board}], multivalued: true}
      extras: {range: Free}
      fax: {}
      side: {range: Side}
      first: {alias: a}
      second: {alias: b}
  Animal:
    attributes:
      kind: {designates_type: true}
      title: {}
      diet: {range: Diet}
      legs: {range: integer}
  Cat: {is_a: Animal}
  Keeper:
    extra_slots: {allowed: true}
    attributes: {title: {}, pager: {}}
  Menu:
    attributes: {day: {key: true}, diet: {range: Diet}}
  Arrow:
    attributes: {size: {range: integer}}
  Board:
    attributes: {size: {range: string}}
  Free: {extra_slots: {allowed: true}}
