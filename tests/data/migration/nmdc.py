"""Migrate NMDC's example files from 11.9.1 to 11.10.0."""

UNITS = {"C": "Cel", "g.mL-1": "g/mL", "gram": "g", "mM": "mmol/L", "percentile": "%"}
INSTITUTIONS = {"EMSL": "EMSL", "EMSL-RZR": "EMSL", "JGI": "JGI"}
GONE_RESOURCES = {"EMSL", "JGI", "LANL-B-div"}


def migrate_quantity_value(quantity):
    """The unit is now one of an enum's."""
    if quantity.get("has_unit") in UNITS:
        quantity["has_unit"] = UNITS[quantity["has_unit"]]
    if quantity.get("has_unit") == "g/mL":  # The enum lacks it, and 1 g/mL is 1,000 kg/m3.
        quantity["has_unit"] = "kg/m3"
        quantity["has_numeric_value"] *= 1000


def migrate_processed_sample(sample):
    """A unit is now required, and a purity is a ratio."""
    if "biomaterial_purity" in sample:
        sample["biomaterial_purity"].setdefault("has_unit", "1")


def migrate_workflow_execution(workflow):
    """The institution is now required, and is no longer a kind of resource."""
    resource = workflow.get("execution_resource")
    workflow.setdefault("processing_institution", INSTITUTIONS.get(resource, "NMDC"))
    if resource in GONE_RESOURCES:
        del workflow["execution_resource"]


def migrate_database(database):
    """MetagenomeSequencing is gone. Its outputs move to the data generation that informed it, if the file has that."""
    generations = {generation["id"]: generation for generation in database.get("data_generation_set", [])}
    workflows = database.get("workflow_execution_set", [])
    for workflow in list(workflows):
        if workflow["type"] != "nmdc:MetagenomeSequencing":
            continue
        workflows.remove(workflow)
        for name in workflow["was_informed_by"]:
            if name in generations:
                generations[name].setdefault("has_output", []).extend(workflow["has_output"])
