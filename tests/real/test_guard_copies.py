"""Several copies of the guard in one request. This needs no store, only php-cgi.

Class names clash only when OPcache has compiled a copy in an earlier request, so PHP's command line hides it.
"""

import itertools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.real.guard_store import SOURCE, VERSION

pytestmark = pytest.mark.skipif(not shutil.which("php-cgi"), reason="needs php-cgi")

# What version 1.0.0 declares, and how.
FIRST_RELEASE = r"""<?php
namespace WooSidecar\Guard;
if ( ! defined( 'ABSPATH' ) || defined( __NAMESPACE__ . '\VERSION' ) ) {
    return;
}
const VERSION = '1.0.0';
final class Hold { public function __toString(): string { return ''; } }
final class Stored {}
final class Writes {}
final class Rest {}
add_action( 'before_woocommerce_init', function () {} );
"""
COPIES = {"1.0.0": FIRST_RELEASE, VERSION: SOURCE, "99.0.0": SOURCE.replace(f"'{VERSION}'", "'99.0.0'")}
LINE_UPS = [row for size in (1, 2, 3) for row in itertools.product(COPIES, repeat=size) if row.count("1.0.0") < 2]
WORDPRESS = r"""<?php
define( 'ABSPATH', __DIR__ );
$hooked = array();
function add_action( $hook, $callback ) {
    $GLOBALS['hooked'][] = basename( ( new ReflectionFunction( $callback ) )->getFileName() );
}
// Each of the first requests loads one copy alone. The last loads them all.
if ( $alone = current( glob( __DIR__ . '/alone-*' ) ) ) {
    unlink( $alone );
    include str_replace( '/alone-', '/copy-', $alone );
    return;
}
foreach ( glob( __DIR__ . '/copy-*.php' ) as $copy ) {
    include_once $copy;
}
$cached = function_exists( 'opcache_is_script_cached' ) && opcache_is_script_cached( $copy );
echo json_encode( array( 'version' => WooSidecar\Guard\VERSION, 'hooked' => $hooked, 'opcache' => $cached ) );
"""


def load(folder: Path, versions, cache) -> str:
    for place, version in enumerate(versions):
        (folder / f"copy-{place}.php").write_text(COPIES[version])
        if cache == "warm":
            (folder / f"alone-{place}.php").touch()
    (folder / "index.php").write_text(WORDPRESS)
    requests = len(list(folder.glob("alone-*"))) + 1
    settings = [f"opcache.enable={cache != 'off':d}", "opcache.file_update_protection=0"]
    settings += ["display_errors=1", "html_errors=0", "error_reporting=-1"]
    command = ["php-cgi", "-q", f"-T{requests}", *(f"-d{setting}" for setting in settings), folder / "index.php"]
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.rpartition("\n\n")[2]


@pytest.mark.parametrize("cache", ["warm", "cold", "off"])
@pytest.mark.parametrize("versions", LINE_UPS, ids="+".join)
def test_only_the_first_copy_works(tmp_path, versions, cache):
    page = load(tmp_path, versions, cache)
    assert page.startswith("{"), page
    assert json.loads(page) == {"version": versions[0], "hooked": ["copy-0.php"], "opcache": cache != "off"}


def test_this_php_shows_the_clash_of_two_first_releases(tmp_path):
    assert "WooSidecar\\Guard\\Stored" in load(tmp_path, ["1.0.0", "1.0.0"], "warm")


BROKEN_SCREENS = r"""<?php
define( 'ABSPATH', __DIR__ );
class WP_Error {}
$hooks = $logged = array();
function add_action( $hook, $callback ) { $GLOBALS['hooks'][ $hook ] = $callback; }
function add_filter( $hook, $callback ) { add_action( $hook, $callback ); }
function register_rest_route( $namespace, $route, $handler ) { add_action( 'its own route', $handler['callback'] ); }
function wc_get_logger() { return new class { function error( $text ) { $GLOBALS['logged'][] = $text; } }; }
include __DIR__ . '/guard.php';
foreach ( array( 'woocommerce_init', 'rest_api_init', 'rest_post_dispatch', 'admin_menu', 'its own route' ) as $hook ) {
    $hooks[ $hook ]( null, null, null );
    $failures[ $hook ] = count( $logged );
}
echo json_encode( array( array_keys( $hooks ), $failures ) );
"""


def test_broken_screens_are_read_only_for_wp_admin_and_their_own_route_and_stop_neither(tmp_path):
    (tmp_path / "woo-sidecar-screens").mkdir()
    for name in ("admin.php", "exchange.php"):
        (tmp_path / "woo-sidecar-screens" / name).write_text("<?php this is not PHP")
    (tmp_path / "guard.php").write_text(SOURCE)
    (tmp_path / "index.php").write_text(BROKEN_SCREENS)
    hooks, failures = json.loads(subprocess.check_output(["php-cgi", "-q", tmp_path / "index.php"], timeout=60))
    assert {*hooks} - {*failures} == {"before_woocommerce_init"}  # the guard's own
    assert [*failures.values()] == [0, 0, 0, 1, 2]
