"""Which class the rows of one table are of in each schema, and its records as each of them reads it."""

from collections.abc import Callable, Iterator

from toolresult_files.findings import Finding, Place, SheetPosition, faults_as
from toolresult_files.inputs import PASSED_OVER
from toolresult_files.tables import Grid

from .._datasets.headers import SlotNames, classes_read_as
from .._datasets.slot_cells import SlotCells
from .._datasets.table_reading import ReadingOptions, Table, TableFinder
from .._problems import SchemaError
from .moves import ClassMoves, class_moves
from .records import is_error
from .schemas import Schemas

OpenGrid = Callable[[], Grid]
"""Each call starts at the table's first row again."""


class TableClasses:
    """`old` is None if the table's name picks a class that only the new schema has, and both are if it picks none."""

    def __init__(
        self, grid: Grid, file: str, schemas: Schemas, class_name: str | None, options: ReadingOptions
    ) -> None:
        self.file = file
        self.schemas = schemas
        self.place = Place(file, source=SheetPosition(grid.sheet) if grid.sheet else None)
        self._sheet = grid.sheet
        self.old: str | None = None
        self.new: str | None = None
        if class_name is not None:
            self.old, self.new = _names_of(schemas, class_name)
        self._as_given = (
            TableFinder(file, schemas.old_package, self.old, options),
            TableFinder(file, schemas.new_package, self.new, options),
        )
        self._old_finder, self._new_finder = self._as_given
        self.warnings: list[Finding] = []
        self.problem: Finding | None = None
        if class_name is None:
            try:
                self._pick(grid)
            except SchemaError as error:
                self.problem = self.place.error("schema", str(error.args[0]).removeprefix("error: "))
                return
            # The finder that picked the class by itself gives better advice.
            if _picked(self._old_finder, grid) != self.old:
                self._old_finder = TableFinder(file, schemas.old_package, self.old, options)
            if _picked(self._new_finder, grid) != self.new:
                self._new_finder = TableFinder(file, schemas.new_package, self.new, options)
                message = f"in the new schema, the table's name does not pick the class {self.new}"
                self.warnings.append(self.place.warning("table-name", f"{message}; rename it, or read it with -C"))

    def _pick(self, grid: Grid) -> None:
        """Raises SchemaError if the class is gone."""
        schemas = self.schemas
        old, new = _picked(self._old_finder, grid), _picked(self._new_finder, grid)
        if old is not None and old != schemas.old.root:
            self.old, self.new = _names_of(schemas, old)
        elif new is not None and new != schemas.new.root:
            try:
                self.old, self.new = _names_of(schemas, new)
            except SchemaError:
                self.new = new
        elif old is not None:
            self.old, self.new = _names_of(schemas, None)
        else:
            self.new = new

    def moves(self) -> Iterator[ClassMoves]:
        """Those of each class that a row may be of."""
        assert self.old is not None
        schemas = self.schemas
        for name in classes_read_as(schemas.old, self.old):
            new_name = self.new if name == self.old else schemas.renames.element(name)
            if new_name is not None and new_name in schemas.new.classes:
                yield class_moves(schemas.renames, name, new_name)

    def place_of_line(self, line: int) -> Place:
        return Place(self.file, line, is_line=True, source=SheetPosition(self._sheet, line))

    def passed_over(self, open_grid: OpenGrid) -> Finding | None:
        """The warning, if neither schema takes it for a table."""
        found = [finder.in_grid(open_grid(), may_pass_over=True) for finder in self._as_given]
        warnings = [each for each in found if isinstance(each, Finding) and each.rule == PASSED_OVER]
        return warnings[0] if len(warnings) == len(found) else None

    def as_old(self, grid: Grid) -> Table | Finding:
        """A column that only the new schema has is text, as in a table that was migrated in part."""
        assert self.new is not None
        return self._old_finder.in_grid(grid, may_pass_over=False, other_names=SlotNames(self.schemas.new, self.new))

    def as_new(self, grid: Grid) -> Table | Finding:
        return self._new_finder.in_grid(grid, may_pass_over=False)

    def new_slots(self, like: SlotCells) -> SlotCells:
        assert self.new is not None
        names = SlotNames(self.schemas.new, self.new)
        return self._new_finder.slot_cells(self.new, names, like.separator, like.quotes_all_text)

    def reads_as_old(self, grid: Grid) -> bool:
        """Whether the old schema knows every column and the type of every cell."""
        # With the old names alone, a row of titles could pass for the header in place of the new keys above it.
        table = self.as_old(grid)
        if isinstance(table, Finding) or table.reader is None:
            return False
        names = table.reader.slots.names
        if not names.is_open and not names.keys.issuperset(table.reader.columns.values()):
            return False
        return not any(map(is_error, table.records))

    def errors_as_new(self, grid: Grid) -> Iterator[Finding]:
        table = self.as_new(grid)
        if isinstance(table, Finding):
            yield table
            return
        target = self.schemas.new_package.faults.targets[table.class_name]
        for item in table.records:
            yield from filter(is_error, [item] if isinstance(item, Finding) else faults_as(target, *item))


def _names_of(schemas: Schemas, class_name: str | None) -> tuple[str, str]:
    old, new = schemas.record_classes(class_name)
    return old.name, new.name


def _picked(finder: TableFinder, grid: Grid) -> str | None:
    pick, _ = finder.pick_for(grid)
    return pick.class_name if pick else None
