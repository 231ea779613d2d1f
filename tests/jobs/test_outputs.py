"""What a run writes, and what it leaves alone."""

from pathlib import Path

import pytest

from potka.services.errors import InputError

from .desk import add_generator, drafts


@pytest.mark.parametrize("output", ["2027.csv", "%Y.csv"])
def test_a_draft_follows_its_file_back(desk, output):
    desk.schedule(output)
    for level in (14, 2, 14):
        desk.put("today/wind.csv", {"x": {6: level}})
        desk.run()
        assert drafts("2027.csv") == {"x": f"Sum {level}."}
    desk.potka("dataset remove today --id x")
    desk.run()
    assert drafts("2027.csv") == {}


def test_a_new_schedule_writes_every_item_and_the_same_one_does_not(desk):
    desk.put("today/wind.csv", {"x": {6: 14}})
    desk.run()
    desk.schedule("other.csv")
    desk.run()
    assert drafts("other.csv") == {"x": "Sum 14."}
    Path("other.csv").unlink()
    desk.schedule("other.csv")
    desk.run()
    assert not Path("other.csv").exists()
    desk.potka("schedule remove m")
    desk.schedule("other.csv")
    desk.run()
    assert drafts("other.csv") == {"x": "Sum 14."}


def test_an_edited_output_stays_and_the_results_go_beside_it(desk):
    desk.schedule("%Y.csv")
    desk.put("today/1.csv", {"x": {6: 14}})
    desk.run()
    Path("2027.csv").write_text(edited := Path("2027.csv").read_text().replace("Sum", "About"))
    desk.run()
    assert not Path("2027.2.csv").exists()
    desk.put("today/2.csv", {"y": {6: 2}})
    desk.run()
    assert Path("2027.csv").read_text() == edited
    assert drafts("2027.2.csv") == {"x": "Sum 14.", "y": "Sum 2."}
    assert "2027.2.csv" in desk.potka("schedule list").err


def test_two_schedules_never_write_one_file(desk):
    add_generator(desk.potka, "n")
    desk.potka("model promote n@2")
    desk.put("today/1.csv", {"x": {6: 14}})
    desk.run()
    with pytest.raises(InputError, match="schedule of m writes"):
        desk.schedule("today/../drafts.csv", model="n")
    # A link that appears later gets past that check.
    desk.schedule("link.csv", model="n")
    Path("link.csv").symlink_to("drafts.csv")
    desk.run()
    assert (drafts("drafts.csv"), drafts("link.2.csv")) == ({"x": "Sum 14."}, {"x": "Total 14."})


def test_a_write_that_was_never_recorded_is_taken_up(desk):
    desk.put("today/1.csv", {"x": {6: 14}})
    desk.run()
    for table in ("outputs", "deliveries"):
        desk.potka.owner(f"DELETE FROM store.{table}")
    desk.run()
    assert [path.name for path in Path().glob("drafts*")] == ["drafts.csv"]
