import base64
import re
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from samples import noise, photo, saved

import stegra
from stegra.web import server

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def address():
    listener, running = server.listen(0), uvicorn.Server(uvicorn.Config(server.application(), log_level="warning"))
    thread = threading.Thread(target=running.run, args=([listener],))
    thread.start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    running.should_exit = True
    thread.join()


@pytest.fixture
def page(address):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        page, strays = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.set_default_timeout(120_000)
        page.on(
            "request", lambda request: request.url.startswith((address, "data:", "blob:")) or strays.append(request.url)
        )
        page.on("pageerror", strays.append)
        page.goto(address)
        yield page
        assert not strays


def upload(page, label, name, data):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def fill_in(page, cover):
    upload(page, "Cover photo", "photo.png", saved(cover))
    expect(page.locator("#holds")).to_contain_text("Holds")
    page.locator("#passphrase").fill("correct horse")
    page.locator("#again").fill("correct horse")


def download(page, link):
    with page.expect_download() as started:
        page.locator(link).click()
    return Path(started.value.path()).read_bytes()


def hide_then_reveal(page, passphrase="correct horse"):
    page.locator("#again").press("Enter")
    expect(page.locator("#figures")).to_contain_text("PSNR")
    stego = download(page, "#download")
    page.get_by_role("radio", name="Reveal").check()
    upload(page, "Stego image", "stego.png", stego)
    page.locator("#opening").fill(passphrase)
    page.locator("#opening").press("Enter")
    return stego


def test_a_file_with_its_errors(page):
    fill_in(page, photo())
    page.get_by_role("radio", name="Files").check()
    upload(page, "Secret files", "big.bin", noise(9000))
    expect(page.locator("#meter")).to_have_js_property("value", 1)
    page.get_by_role("button", name="Hide it").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("needs .* holds"))
    upload(page, "Secret files", "<img src=x>.pdf", noise(500))
    stego = hide_then_reveal(page, "wrong")
    assert stegra.reveal(stego, "correct horse").data == noise(500)
    expect(page.get_by_role("alert")).to_contain_text("the passphrase is wrong")
    page.locator("#opening").fill("correct horse")
    page.locator("#opening").press("Enter")
    expect(page.locator("#revealed-files")).to_contain_text("<img src=x>.pdf")
    assert download(page, "#revealed-files a") == noise(500)


def test_a_picture(page):
    fill_in(page, photo())
    page.get_by_role("radio", name="Picture").check()
    upload(page, "Secret picture", "cat.png", saved(photo("chelsea")))
    hide_then_reveal(page)
    expect(page.get_by_alt_text("The hidden picture")).to_be_visible()
    assert stegra.compare(photo("chelsea"), download(page, "#revealed-files a")).psnr > 42


def test_robust_text_stays_text_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 740})
    fill_in(page, photo(size=(512, 512)))
    page.get_by_label("Secret text").fill("<b>at noon</b>")
    page.get_by_label("Robust").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    hide_then_reveal(page)
    expect(page.locator("#revealed-text")).to_have_text("<b>at noon</b>")
    expect(page.locator("#summary")).to_contain_text("robust")


def test_other_hosts_other_pages_and_huge_uploads_are_refused(address, monkeypatch):
    with httpx.Client(base_url=address, trust_env=False) as client:
        assert client.get("/").status_code == 200
        assert client.get("/", headers={"Host": "example.com"}).status_code == 403
        assert client.post("/api/reveal", json={}, headers={"Origin": "http://example.com"}).status_code == 403
        assert client.post("/api/reveal", content=iter([b"{}"])).status_code == 411
        assert "hush" not in client.post("/api/reveal", json={"passphrase": "hush"}).text
        monkeypatch.setattr(server, "MOST_UPLOAD_BYTES", 99)
        assert client.post("/api/reveal", content=bytes(100)).status_code == 413


def test_a_large_upload_never_touches_the_disk(address):
    request = {"image": base64.b64encode(saved(photo()) + bytes(20_000_000)).decode(), "passphrase": "x", "text": "y"}
    watching, made = [], []

    def audit(event, arguments):
        if watching and (event.startswith("tempfile.") or (event == "open" and arguments[2] & 3)):
            made.append(arguments)

    sys.addaudithook(audit)
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        client.post("/api/hide", json=request)  # the first call may compile, and cache that
        watching.append(True)
        assert len(client.post("/api/hide", json=request).json()["data"]) > 20_000_000
    assert not made
    tempfile.TemporaryFile().close()
    watching.clear()
    assert made
