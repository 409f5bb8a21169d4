import fiftyone as fo

from pearl_ops.store.locking import locked


def test_a_step_that_holds_the_lock_takes_it_again_without_reloading(monkeypatch):
    """filelock 3.14 forgets that it holds a shared lock, and waits for itself."""
    dataset = fo.Dataset()
    reloads = []
    monkeypatch.setattr(fo.Dataset, "reload", lambda dataset: reloads.append(dataset.name))
    with locked(dataset), locked(dataset):
        assert reloads == [dataset.name]
