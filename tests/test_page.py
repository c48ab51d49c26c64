"""The page in Chromium or, if STEGRA_FIREFOX names its program, in Firefox. See docs/page.md for the versions."""

import base64
import hmac
import io
import mimetypes
import os
import re
import shutil
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import uvicorn
from page_user import PASSPHRASE, User
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from samples import IDENTITY, exif, noise, opened, photo, pixels, png_by_hand, saved

import stegra
from stegra.api import searching
from stegra.container.payload import Kind
from stegra.crypto import keys
from stegra.support.words import in_units
from stegra.web import server

FIREFOX = os.environ.get("STEGRA_FIREFOX")
PATIENCE = 120_000  # ms; the first request may compile

COVER = saved(photo(), "JPEG", quality=90, exif=exif(orientation=1))
OTHER = saved(photo("coffee"), "JPEG", quality=90)
THIRD = saved(photo("chelsea"), "JPEG", quality=90)

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def address():
    mimetypes.add_type("text/plain", ".js")  # as some Windows registries have it
    listener, running = server.listen(0), uvicorn.Server(uvicorn.Config(server.application(), log_level="warning"))
    thread = threading.Thread(target=running.run, args=([listener],))
    thread.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keys, "_argon2id", lambda password, salt: hmac.digest(password, salt, "sha256"))  # for speed
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    running.should_exit = True
    thread.join()


@pytest.fixture(scope="module")
def tab(address):
    if not FIREFOX and not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        if FIREFOX:
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 700})
        page.set_default_timeout(PATIENCE)
        yield page
        browser.close()


@pytest.fixture
def user(tab, address, tmp_path):
    """No test may end with a script's error, a request to elsewhere, or the name of an option on the screen."""
    strays = []

    def on_request(request):
        if not request.url.startswith((address, "data:", "blob:")):
            strays.append(request.url)

    def on_error(error):
        strays.append(error)

    tab.on("request", on_request)
    tab.on("pageerror", on_error)
    tab.goto(address)
    yield User(tab, tmp_path)
    tab.remove_listener("request", on_request)
    tab.remove_listener("pageerror", on_error)
    tab.unroute_all()
    assert not strays
    assert "--" not in tab.inner_text("body")


def has_location(image):
    return bool(opened(image).getexif().get_ifd(0x8825))


def shown(image):
    return opened(base64.b64decode(image.get_attribute("src").partition(",")[2]))


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def clipboard(user):
    user.pick("task", "hide")
    user.pick("kind", "text")
    user.field("text").fill("")
    user.field("text").press("ControlOrMeta+v")
    return user.field("text").input_value()


def test_each_download_is_what_the_form_says(user):
    user.fill_in({"beach.jpg": COVER})
    user.page.get_by_label("Remove location").uncheck()
    stego = user.hide()
    assert (stegra.reveal(stego, PASSPHRASE).text, has_location(stego)) == ("meet at noon", True)
    assert re.fullmatch(r"photo-\d{4}\.jpg", user.downloaded)
    expect(user.topic("What was removed")).to_contain_text("location was kept")

    user.page.locator("section", has_text="The cover photo").get_by_label("Remove location").check()
    expect(user.result.locator("a")).to_have_count(0)
    user.field("text").fill("meet at one")
    user.type_passphrase("another")
    stego = user.hide()
    assert (stegra.reveal(stego, "another").text, has_location(stego)) == ("meet at one", False)
    assert b"A camera maker" in stego
    expect(user.topic("What went in")).to_contain_text("11 characters")
    expect(user.topic("What was removed")).to_contain_text("location was removed")
    expect(user.topic("What it survives")).to_contain_text("sent as a file")
    expect(user.topic("How detectable")).to_contain_text("ard to detect")
    assert "bits per" not in user.result.inner_text()
    user.result.get_by_text("Details", exact=True).click()
    expect(user.result).to_contain_text(re.compile(r"balanced, [\d.]+ bits per"), use_inner_text=True)
    expect(user.page.locator("#figures")).to_contain_text(f"PSNR {stegra.compare(COVER, stego).psnr:.1f} dB")

    user.field("stripMetadata").check()
    assert b"A camera maker" not in user.hide()
    expect(user.field("removeLocation")).to_be_disabled()


# For each input of a form: change it, once during a run and once after one, and note what is then on the screen. The
# server's answer is a recorded one, and arrives even though the page has given the request up. The form is put back
# each time, through the page's own state.
CHANGE_EVERY_INPUT = """async ([answer, image]) => {
    const store = await import("./state.js");
    const { form } = store.state;
    async function until(condition) {
        for (let tries = 0; !condition(); tries++) {
            if (tries > 5000) throw new Error(`never true: ${condition}`);
            await new Promise((next) => setTimeout(next));
        }
    }
    const onScreen = () => ["result", "busy", "failure"].filter((id) => !document.getElementById(id).hidden);
    let release;
    window.fetch = (url) => new Promise((resolve) => {
        if (url === `api/${form.task}`) release = () => resolve({ ok: true, json: async () => answer });
    });

    function change(input) {
        if (input.type === "file") {
            const transfer = new DataTransfer();
            transfer.items.add(new File([Uint8Array.from(image)], "another.jpg"));
            input.files = transfer.files;
            input.dispatchEvent(new Event("change", { bubbles: true }));
        } else if (["checkbox", "radio", "button"].includes(input.type)) {
            input.click();
        } else {
            input.value += "1";
            input.dispatchEvent(new Event("input", { bubbles: true }));
        }
    }

    const inputs = () => document.querySelectorAll(
        `:is(header, #${form.task}) :is(input:not(.shows, [type=radio]:checked), textarea, select, .link)`);
    const seen = {};
    for (let at = 0; at < inputs().length; at++) {
        for (const when of ["during", "after"]) {
            release = null;
            document.getElementById(form.task).requestSubmit();
            await until(() => release);
            const { run, form: submitted } = store.state;
            if (when === "after") {
                release();
                await until(() => run.result);
            }
            const before = onScreen();
            const input = inputs()[at];
            const name = input.ariaLabel ?? `${input.name}${input.type === "radio" ? "=" + input.value : ""}`;
            change(input);
            await until(() => store.state.form !== submitted);
            release();
            await until(() => run.result);
            seen[`${name} ${when}`] = [before, onScreen(), document.querySelectorAll("a[download]").length];
            store.edit(form);
        }
    }
    return seen;
}"""


@pytest.mark.parametrize(
    ("task", "inputs"),
    [
        ("hide", ["Cover photos", "Remove beach.jpg", "removeLocation", "Secret text", "kind=files", "passphrase"]),
        ("reveal", ["Images to reveal", "Remove sent.jpg", "opening", "opener=key", "Identity files", "task=hide"]),
        ("inspect", ["Images to inspect", "Remove beach.jpg", "task=keys"]),
    ],
)
def test_every_input_drops_a_run_and_a_result(user, task, inputs):
    with user.page.expect_response(f"**/api/{task}") as response:
        if task == "hide":
            user.fill_in({"beach.jpg": COVER})
            user.submit()
        elif task == "reveal":
            user.reveal({"sent.jpg": stegra.hide(COVER, "hush", PASSPHRASE).data})
        else:
            user.pick("task", "inspect")
            user.choose("suspects", {"beach.jpg": COVER})
            user.submit()
    expect(user.result).to_be_visible()
    seen = user.page.evaluate(CHANGE_EVERY_INPUT, [response.value.json(), list(OTHER[:99])])
    assert {f"{name} {when}" for name in inputs for when in ("during", "after")} <= set(seen)
    assert seen == {name: [["busy" if name.endswith("during") else "result"], [], 0] for name in seen}


def test_another_photo_mid_run_gives_that_photo_alone(user):
    user.fill_in({"beach.jpg": COVER})
    with user.holding("hide", user.submit):
        expect(user.page.locator("#doing")).to_have_text("Hiding…")
        user.press("Remove beach.jpg")
        user.choose("covers", {"cup.jpg": OTHER})
        expect(user.page.locator("#busy")).to_be_hidden()
    with user.holding("compare", user.submit):
        expect(user.result).to_be_visible()
        user.press("Remove cup.jpg")
        user.choose("covers", {"cat.jpg": THIRD})
    expect(user.result).to_be_hidden()
    stego = user.hide()
    for alt in ("The cover", "The result"):
        assert stegra.compare(shown(user.result.get_by_alt_text(alt)), stego).psnr > 30
    assert stegra.compare(THIRD, stego).psnr > 40
    expect(user.result).to_contain_text("Before: cat.jpg")


def test_a_revealed_secret_stays_with_its_image_and_its_screen(user):
    sent = {"sent.jpg": stegra.hide(COVER, "hush", PASSPHRASE).data}
    with user.holding("reveal", lambda: user.reveal(sent)):
        user.pick("task", "hide")
    user.pick("task", "reveal")
    with user.holding("reveal", user.submit):
        user.press("Cancel")
    expect(user.result).to_be_hidden()
    user.submit()
    expect(user.result).to_contain_text("hush")
    user.choose("stegos", {"next.jpg": stegra.hide(OTHER, "psst", PASSPHRASE).data, "plain.jpg": THIRD})
    assert "hush" not in user.page.content()
    user.submit()
    expect(user.result.locator("article")).to_contain_text([re.compile("sent.jpghush"), re.compile("next.jpgpsst")])
    expect(user.result).to_contain_text("plain.jpg: Nothing in it opens")


def test_back_gives_an_empty_form(user, address):
    user.fill_in({"beach.jpg": COVER})
    user.field("removeLocation").uncheck()
    user.hide()
    user.page.goto(f"{address}/page.css")
    user.page.go_back()
    expect(user.field("removeLocation")).to_be_checked()
    expect(user.result).to_be_hidden()
    expect(user.listed("covers")).to_have_count(0)
    assert [user.field(name).input_value() for name in ("text", "passphrase", "again")] == ["", "", ""]
    user.submit()
    expect(user.problem).to_have_text("Choose a photo first.")

    user.fill_in({"beach.jpg": COVER})
    user.page.evaluate(
        "dispatchEvent(new PageTransitionEvent('pagehide', { persisted: true }))"
    )  # as for a cached page
    expect(user.listed("covers")).to_have_count(0)
    expect(user.field("passphrase")).to_have_value("")


def test_robust_goes_where_it_does_not_apply_and_text_stays_text(user):
    user.fill_in({"beach.jpg": saved(photo(size=(384, 384)), "JPEG", quality=90)}, text="<b>at noon</b>")
    user.field("robust").check()
    user.pick("kind", "picture")
    expect(user.field("robust")).to_be_hidden()
    user.pick("kind", "text")
    expect(user.field("robust")).not_to_be_checked()
    user.field("robust").check()
    stego = user.hide()
    expect(user.topic("What it survives")).to_contain_text("recompression")
    expect(user.topic("How detectable")).to_contain_text("Anyone can tell")

    user.reveal({"<img src=x>.jpg": saved(opened(stego), "JPEG", quality=80)})
    expect(user.result.locator("pre")).to_have_text("<b>at noon</b>")
    expect(user.result.get_by_role("heading")).to_have_text("Revealed from <img src=x>.jpg")
    assert (user.download(), user.downloaded) == (b"<b>at noon</b>", "secret.txt")
    user.press("Copy")
    expect(user.result).to_contain_text("Copied.")
    assert clipboard(user) == "<b>at noon</b>"


def test_a_16_bit_cover_has_its_views(user):
    samples = np.asarray(photo()).astype(np.uint16) * 256 + np.frombuffer(noise(128 * 160), np.uint8).reshape(
        128, 160, 1
    )
    user.fill_in({"deep.png": png_by_hand(samples)})
    assert stegra.reveal(user.hide(), PASSPHRASE).text == "meet at noon"
    expect(user.result.locator("figure")).to_have_count(3)
    assert np.asarray(shown(user.result.get_by_alt_text("Where the photo was changed"))).max() > 100
    expect(user.problem).to_be_hidden()


def test_a_dark_logo_comes_back_as_itself(user):
    logo = Image.new("RGBA", (40, 40))
    logo.paste((0, 0, 0, 255), (10, 10, 30, 30))
    user.fill_in({"beach.jpg": COVER})
    user.pick("kind", "picture")
    user.choose("pictures", {"logo.png": saved(logo)})
    expect(user.page.get_by_alt_text("Preview of logo.png")).to_be_visible()
    user.reveal({"sent.jpg": user.hide()})
    assert (user.download(), user.downloaded) == (saved(logo), "logo.png")
    picture = user.result.get_by_alt_text("The hidden picture")
    assert np.array_equal(shown(picture), logo)
    expect(picture).to_have_css("background-image", re.compile(r"gradient\(rgb\(166, 166, 166"))


def test_a_large_picture_is_made_to_fit_and_says_so(user):
    user.fill_in({"beach.jpg": COVER})
    user.pick("kind", "picture")
    user.choose("pictures", {"cat.png": saved(photo("chelsea"))})
    expect(user.fit).to_contain_text("a detector may see it")
    stego = user.hide()
    assert user.downloaded.endswith(".png")
    assert stegra.compare(photo("chelsea"), stegra.reveal_image(stego, PASSPHRASE)).psnr > 40
    expect(user.topic("How detectable")).to_contain_text("not to a detector")
    expect(user.topic("What went in")).to_contain_text("a likeness")


def test_a_damaged_picture_is_called_so(user, monkeypatch):
    picture = stegra.Secret(Kind.PICTURE, saved(photo()))
    monkeypatch.setattr(searching, "held_by", lambda _, __, data: replace(picture, damaged=data == OTHER))
    user.reveal({"whole.jpg": COVER, "edited.jpg": OTHER})
    expect(user.result.locator("article", has_text="This picture is damaged")).to_contain_text("edited.jpg")
    expect(user.result.locator("article", has_not_text="damaged")).to_contain_text("whole.jpg")


def test_files_add_up_can_be_removed_and_come_back_as_one_download(user):
    user.fill_in({"beach.jpg": COVER})
    user.pick("kind", "files")
    user.choose("files", {"one.txt": b"old", "two.txt": b"2"})
    user.choose("files", {"empty": b""})
    user.press("Remove two.txt")
    user.choose("files", {"one.txt": b"newer"})
    expect(user.page.locator("[data-notice=files]")).to_contain_text("Replaced")
    expect(user.listed("files")).to_have_text(["empty", "one.txt"])
    stego = user.hide()
    expect(user.topic("What went in")).to_contain_text("empty (0 bytes)one.txt (5 bytes)")

    user.reveal({"sent.jpg": stego}, "wrong")
    expect(user.problem).to_contain_text("the passphrase is wrong")
    user.field("opening").fill(PASSPHRASE)
    user.submit()
    assert unzipped(user.download()) == {"empty": b"", "one.txt": b"newer"}
    assert user.download(user.result.get_by_role("link", name="one.txt")) == b"newer"


@pytest.mark.skipif(bool(FIREFOX), reason="only Chromium can be made to drop a folder")
def test_a_dropped_folder_keeps_its_paths(user):
    (user.folder / "notes/old").mkdir(parents=True)
    (user.folder / "notes/old/one.txt").write_text("one")
    user.fill_in({"beach.jpg": COVER})
    user.pick("kind", "files")
    zone = user.page.locator("[data-drop=files]").bounding_box()
    drag = {"items": [], "files": [str(user.folder / "notes")], "dragOperationsMask": 1}
    devtools = user.page.context.new_cdp_session(user.page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": zone["x"] + 9, "y": zone["y"] + 9, "data": drag})
    expect(user.listed("files")).to_have_text(["notes/old/one.txt"])
    assert stegra.reveal(user.hide(), PASSPHRASE).files == {"notes/old/one.txt": b"one"}


def test_a_file_that_was_edited_or_is_too_large_is_called_so(user):
    user.fill_in({"beach.jpg": COVER})
    user.pick("kind", "files")
    user.choose("files", {"notes.txt": b"first"})
    expect(user.fit).to_contain_text("It fits")
    (user.folder / "notes.txt").write_bytes(b"later")
    os.utime(user.folder / "notes.txt", (1e9, 1e9))
    user.submit()
    expect(user.problem).to_contain_text("notes.txt cannot be read: it may have been changed")

    with open(user.folder / "huge", "wb") as huge:
        huge.truncate(201_000_000)
    user.page.get_by_label("Secret files").set_input_files(user.folder / "huge")
    expect(user.fit).to_contain_text("the page takes up to 200.00 MB")


def test_the_meter_has_the_figures_of_the_refusal_and_hide_anyway_gets_past_it(user):
    cover, secret = saved(photo()), {"a long name for a file.bin": noise(1000)}
    user.fill_in({"beach.png": cover})
    expect(user.field("anyway")).to_be_hidden()
    user.pick("kind", "files")
    user.choose("files", secret)
    user.submit()
    expect(user.problem).to_contain_text("needs")
    needs, holds = re.search(
        "needs (.*) once packed, but the cover holds (.*) within", user.problem.inner_text()
    ).groups()
    expect(user.fit).to_have_text(f"It does not fit: it takes {needs}, and the photo holds {holds}.")
    assert "--" not in user.problem.inner_text()
    user.press("Hide anyway")
    assert stegra.reveal(user.download(), PASSPHRASE).files == secret
    expect(user.field("anyway")).to_be_checked()
    expect(user.fit).to_contain_text(f"It fits: {needs}")

    user.press("Remove beach.png")
    user.choose("covers", {"flat.png": saved(Image.new("L", (99, 99), 128))})
    expect(user.field("anyway")).not_to_be_checked()
    expect(user.fit).to_have_text("It does not fit: the photo holds nothing.")
    user.submit()
    expect(user.problem).to_be_visible()
    expect(user.page.locator("#consent button")).to_have_count(0)


def test_sizes_are_written_as_the_library_writes_them(user):
    sizes = [0, 1, 9999, 10_000, 12_250, 12_350, 12_750, 999_999, 1_125_000, 1_375_000, 1_234_567_890]
    written = user.page.evaluate("async (sizes) => sizes.map((await import('./words.js')).inUnits)", sizes)
    assert written == [in_units(size) for size in sizes]


def test_a_weak_cover_becomes_a_jpeg_or_is_used_anyway(user):
    user.fill_in({"decoded.png": saved(pixels(saved(photo(size=(256, 256)), "JPEG", quality=80)))})
    expect(user.page.locator("[data-list=covers]")).to_contain_text(re.compile("once a JPEG.*result will be a JPEG"))
    assert opened(user.hide()).format == "JPEG"
    user.field("anyway").check()
    assert opened(user.hide()).format == "PNG"
    expect(user.topic("How detectable")).to_contain_text("Expect anyone to detect")


def test_a_message_in_the_cover_is_replaced_only_when_asked(user):
    user.fill_in({"used.jpg": stegra.hide(COVER, "old", PASSPHRASE).data}, text="new")
    user.submit()
    expect(user.problem).to_contain_text("already holds a message")
    user.press("Replace the old message")
    assert stegra.reveal(user.download(), PASSPHRASE).text == "new"
    expect(user.field("replace")).to_be_checked()


def test_an_album_with_a_spare(user):
    user.fill_in({"beach.jpg": COVER, "cup.jpg": OTHER, "copy.jpg": COVER, "cat.jpg": THIRD, "notes.txt": b"no image"})
    expect(user.field("robust")).to_be_hidden()
    expect(user.page.locator("li", has_text="copy.jpg")).to_contain_text("will be left out")
    user.field("spare").select_option("1")
    photos = unzipped(user.hide())
    assert len(photos) == 3
    expect(user.result).to_contain_text("copy.jpg was left out. It is a copy of beach.jpg")
    expect(user.result).to_contain_text("notes.txt was left out")
    expect(user.topic("What it survives")).to_contain_text("Any 1 photo may be lost")
    expect(user.topic("What was removed")).to_contain_text("beach.jpg: The cover's location was removed")

    _, second, third = photos.items()
    user.reveal(dict([second]))
    expect(user.problem).to_contain_text(re.compile("needs about 1 more.*Add the other photos"))
    user.choose("stegos", dict([third]))
    user.submit()
    expect(user.result.locator("pre")).to_have_text("meet at noon")


def test_a_key_pair_a_recipient_and_an_identity(user):
    user.pick("task", "keys")
    user.press("Make a key pair")
    identity = user.download(user.page.get_by_role("link", name="identity.txt"))
    public = user.download(user.page.get_by_role("link", name="public-key.txt"))
    expect(user.page.locator("#key-pair pre")).to_have_text(str(stegra.Identity.all_in(identity, "")[0].recipient))

    user.pick("task", "hide")
    user.fill_in({"beach.jpg": COVER})
    user.pick("lock", "key")
    user.field("recipients").fill("age1mistyped")
    expect(user.page.locator("#review")).to_contain_text("mistyped or cut short")
    user.field("recipients").fill(str(IDENTITY.recipient))
    user.choose("recipients", {"key.txt": public.decode().encode("utf-16")})
    expect(user.page.locator("#review")).to_have_text("For 2 recipients.")
    stego = user.hide()
    assert stegra.reveal(stego, IDENTITY).text == "meet at noon"

    user.reveal({"sent.jpg": stego})  # the passphrase that was typed before is not the lock
    expect(user.problem).to_contain_text("No message found")
    user.pick("opener", "key")
    user.choose("identities", {"identity.txt": identity})
    user.submit()
    expect(user.result.locator("pre")).to_have_text("meet at noon")


def test_a_weak_a_mistyped_and_a_generated_passphrase(user):
    review = user.page.locator("#review")
    user.fill_in({"beach.jpg": COVER}, passphrase="password ")
    expect(review).to_contain_text(re.compile("is weak.*ends in a space"))
    user.field("again").fill("password")
    user.submit()
    expect(user.problem).to_have_text("The two passphrases differ.")
    user.press("Generate a passphrase")
    expect(user.page.locator("#written")).to_have_text(re.compile(r"^([a-z]+-){7}[a-z]+$"))
    generated = user.page.locator("#written").inner_text()
    assert stegra.reveal(user.hide(), generated).text == "meet at noon"
    expect(review).to_be_empty()
    user.press("Copy the passphrase")
    user.page.locator("#hide .shows").uncheck()
    expect(user.result).to_be_visible()
    assert generated not in user.page.inner_text("body")
    assert clipboard(user) == generated


def test_inspect(user):
    user.pick("task", "inspect")
    user.choose("suspects", {"plain.jpg": COVER, "stuffed.jpg": OTHER + noise(500), "notes.txt": b"no image"})
    user.submit()
    plain, stuffed, notes = (user.result.locator("article").nth(place) for place in range(3))
    expect(plain).to_contain_text(re.compile("No sign of a message.*As a cover: fair"))
    expect(stuffed).to_contain_text("Extra data follows the end of the image (about 500 bytes)")
    expect(notes).to_contain_text("not an image")
    expect(user.result).to_contain_text("does not show that there is no message")


def test_the_keyboard_alone_at_phone_width(user):
    page = user.page
    page.set_viewport_size({"width": 320, "height": 700})
    try:
        user.choose("covers", {f"{'long' * 20}.jpg": COVER, "cup.jpg": OTHER})
        page.get_by_role("button", name="Remove cup.jpg").press("Enter")
        expect(page.get_by_label("Cover photos")).to_be_focused()
        for name, text in {"text": "hush", "passphrase": PASSPHRASE, "again": PASSPHRASE}.items():
            for _ in range(9):
                if page.evaluate("document.activeElement.name") != name:
                    page.keyboard.press("Tab")
            page.keyboard.insert_text(text)
        page.keyboard.press("Enter")
        expect(user.result).to_be_focused()
        page.keyboard.press("Tab")
        expect(user.result.locator("a.button")).to_be_focused()
        expect(user.result.locator("figure")).to_have_count(3)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert page.evaluate(
            "[...document.querySelectorAll('input, textarea, select')].every(f => f.ariaLabel || f.labels[0])"
        )
    finally:
        page.set_viewport_size({"width": 1000, "height": 700})
