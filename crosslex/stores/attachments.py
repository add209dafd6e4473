"""What an index keeps beside its documents and its model."""

import json

from crosslex.settings import Settings
from crosslex.stores.base import View
from crosslex.thesaurus import Thesaurus

SETTINGS, THESAURUS, WRITTEN = "settings", "thesaurus", "written since training"
PLUGIN = "plugin:"  # starts the name of a plug-in's attachment


def stored_settings(view: View) -> Settings:
    return Settings(**json.loads(view.attachment(SETTINGS) or "{}"))


def stored_thesaurus(view: View) -> Thesaurus | None:
    content = view.attachment(THESAURUS)
    return Thesaurus(**json.loads(content)) if content else None
