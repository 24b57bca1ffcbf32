"""Every catalogue is whole. `make messages` brings them up to date with the source."""

import gettext
import io
import shutil
import zipfile

import pytest
from babel.messages.pofile import read_po

from sidecar import plugin
from sidecar.language import catalogue
from tools import extraction, messages
from tools.extraction import Found


@pytest.fixture(scope="module")
def found():
    return list(extraction.messages())


@pytest.mark.parametrize("code", catalogue.translations(), ids="{}.po".format)
def test_a_catalogue_has_every_message_with_its_blanks_and_no_other(found, code):
    assert list(messages.faults(messages.template(found), catalogue.read(code)))[:10] == []


def test_every_message_is_a_literal_with_one_plural(found):
    assert {each.file.rpartition(".")[2] for each in found} >= {"py", "php"}
    plurals = {(each.context, each.message, each.plural) for each in found}
    singulars = [each[:2] for each in plurals]
    assert [each for each in set(singulars) if singulars.count(each) > 1] == []  # gettext keeps only one of them


def read(tmp_path, file, source):
    (path := tmp_path / file).parent.mkdir(exist_ok=True)
    path.write_text(("from sidecar.wording import counted, say\n" if file.endswith("py") else "") + source)
    return list(extraction.messages(tmp_path))


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("sidecar/a.py", "say(f'Order {number}')"),
        ("sidecar/a.py", "say('a' if b else 'c')"),
        ("sidecar/a.py", "counted('{count} case', many, 2)"),
        ("sidecar/a.py", "say('Order {number}', id=1)"),
        ("sidecar/a.html", "{{ say(label) }}"),
        ("wordpress/a.php", "__( \"Order $id\", 'woo-sidecar-guard' )"),
        ("wordpress/a.php", "esc_html__( 'Order ' . $id, 'woo-sidecar-guard' )"),
    ],
)
def test_a_message_that_could_not_be_translated_is_refused(tmp_path, file, source):
    with pytest.raises(extraction.Unreadable, match=file):
        read(tmp_path, file, source)


def test_all_three_sources_are_read_with_their_comments(tmp_path):
    read(tmp_path, "sidecar/a.py", "# Translators: a button.\nsay('Go ' 'on')")
    read(tmp_path, "sidecar/a.html", "{# Translators: a tab. #}\n{{ counted('A day', '{count} days', n) }}")
    assert read(tmp_path, "wordpress/a.php", r"_x( 'It\'s open', 'state', 'woo-sidecar-guard' )") == [
        Found("sidecar/a.py", "Go on", comment="a button."),
        Found("sidecar/a.html", "A day", "{count} days", comment="a tab."),
        Found("wordpress/a.php", "It's open", context="state"),
    ]


@pytest.mark.parametrize(
    ("entry", "faults"),
    [
        ('msgid "Run `x` for {a}"\nmsgstr "{a}: `x`"', []),
        ("", ["missing"]),
        ('msgid "Run `x` for {a}"\nmsgstr ""', ["missing"]),
        ('#, fuzzy\nmsgid "Run `x` for {a}"\nmsgstr "{a}: `x`"', ["fuzzy"]),
        ('msgid "Run `x` for {a}"\nmsgstr "{b}: `x`"', ["changed blanks"]),
        ('msgid "Run `x` for {a}"\nmsgstr "{a}: `x` {"', ["changed blanks"]),
        ('msgid "Run `x` for {a}"\nmsgstr "{a}: `y`"', ["changed blanks"]),
        ('msgid "Gone"\nmsgstr "Weg"', ["missing", "stale"]),
    ],
)
def test_what_is_wrong_with_a_catalogue_is_named(entry, faults):
    wanted = messages.template([Found("a.py", "Run `x` for {a}")])
    assert [said.partition(":")[0] for said in messages.faults(wanted, read_po(io.StringIO(entry), "de"))] == faults


@pytest.mark.parametrize(("german", "is_right"), [("%2$s: %1$d", True), ("%1$d", False), ("%2$s: %1$d 5 % x", False)])
def test_the_blanks_of_the_plugin_are_checked_too(german, is_right):
    wanted = messages.template([Found("a.php", "%1$d of %2$s")])
    translated = read_po(io.StringIO(f'msgid "%1$d of %2$s"\nmsgstr "{german}"'), "de")
    assert (list(messages.faults(wanted, translated)) == []) == is_right


def test_an_update_keeps_the_header_and_translations_and_drops_what_has_gone(tmp_path, monkeypatch):
    shutil.copy(catalogue.FOLDER / "de.po", path := tmp_path / "de.po")
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path)
    messages.update("de", [Found("a.py", "Kept"), Found("a.py", "Gone")])
    path.write_text(path.read_text().replace('"Kept"\nmsgstr ""', '"Kept"\nmsgstr "Bleibt"'))
    messages.update("de", [Found("a.py", "Kept"), Found("a.py", "Kept too")])
    assert {each.id: each.string for each in catalogue.read("de") if each.id} == {"Kept": "Bleibt", "Kept too": ""}
    assert "model-translated" in path.read_text()


@pytest.mark.parametrize("code", catalogue.translations(), ids="{}.po".format)
def test_the_zip_has_the_messages_of_the_plugin_and_no_others(found, code):
    with zipfile.ZipFile(io.BytesIO(plugin.archive())) as files:
        ours = gettext.GNUTranslations(files.open(f"{plugin.NAME}/languages/{plugin.NAME}-{code}.mo"))
    assert ours.gettext("Check now") == catalogue.load(code).gettext("Check now") != "Check now"
    assert ours.gettext("Your payment is confirmed") == "Your payment is confirmed"
