import pytest

from emoeval.store.workspace import Workspace
from tests.probing.material import acted_pack, write_acted_clips


@pytest.fixture(scope="session")
def acted_clips(tmp_path_factory):
    return write_acted_clips(tmp_path_factory.mktemp("acted"))


@pytest.fixture
def acted(acted_clips):
    pack = acted_pack()
    Workspace().install(
        pack, [], {item.media.file: acted_clips[item.right_labels[0]] for item in pack.items}
    )
    return pack
