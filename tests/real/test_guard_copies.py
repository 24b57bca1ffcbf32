"""Several copies of the plugin in one request, and a WooCommerce that is too old. This needs no store, only php-cgi.

Class names clash only when OPcache has compiled a copy in an earlier request, so PHP's command line hides it.
"""

import itertools
import json
import shutil
import subprocess

import pytest

from tests.real.guard_store import PLUGIN, VERSION

pytestmark = pytest.mark.skipif(not shutil.which("php-cgi"), reason="needs php-cgi")
MAIN = "woo-sidecar-guard.php"

# What the releases that were one file declare, and how.
ONE_FILE = {
    "1.0.0": r"""<?php
namespace WooSidecar\Guard;
if ( defined( __NAMESPACE__ . '\VERSION' ) ) { return; }
const VERSION = '1.0.0';
final class Hold { public function __toString(): string { return ''; } }
final class Stored {}
final class Writes {}
final class Rest {}
add_action( 'before_woocommerce_init', fn() => add_filter( 'woocommerce_pre_payment_complete', function () {} ) );
""",
    "1.2.0": r"""<?php
namespace WooSidecar\OrderGuard;
if ( defined( 'WooSidecar\Guard\VERSION' ) ) { return; }
define( 'WooSidecar\Guard\VERSION', '1.2.0' );
if ( ! class_exists( Hold::class, false ) ) :
final class Hold {}
final class Emails {}
final class Writes {}
final class Rest {}
endif;
add_action( 'before_woocommerce_init', fn() => add_filter( 'woocommerce_pre_payment_complete', function () {} ) );
""",
}
LINE_UPS = [row for row in itertools.product([*ONE_FILE, VERSION], repeat=2) if row != ("1.0.0", "1.0.0")]
WORDPRESS = r"""<?php
namespace Automattic\WooCommerce\Utilities { class FeaturesUtil { static function declare_compatibility() {} } }
namespace {
define( 'ABSPATH', __DIR__ );
define( 'WPMU_PLUGIN_DIR', __DIR__ );
define( 'WC_VERSION', getenv( 'WC_VERSION' ) );
class WP_Error {}
$hooks = $notices = $logged = array();
function add_action( $hook, $callback ) { $GLOBALS['hooks'][ $hook ][] = $callback; }
function add_filter( $hook, $callback ) { add_action( $hook, $callback ); }
function run( $hook ) { foreach ( $GLOBALS['hooks'][ $hook ] ?? array() as $callback ) { $callback( null ); } }
function register_activation_hook() {}
function register_rest_route( $namespace, $route, $handler ) { add_action( $route, $handler['callback'] ?? null ); }
function current_user_can() { return true; }
function get_current_user_id() { return 1; }
function get_transient() { return false; }
function __( $text ) { return $text; }
function esc_html( $text ) { return $text; }
function wp_admin_notice( $text ) { $GLOBALS['notices'][] = $text; }
function wc_get_logger() { return new class { function error( $text ) { $GLOBALS['logged'][] = $text; } }; }

// Each of the first requests loads one copy alone. The last loads them all.
$alone = current( glob( __DIR__ . '/*/alone' ) );
foreach ( glob( ( $alone ? dirname( $alone ) : __DIR__ . '/*' ) . '/*.php' ) as $file ) {
    include_once $file;
}
run( 'before_woocommerce_init' );
if ( $alone ) {
    unlink( $alone );
    return;
}
$failures = array();
foreach ( explode( ' ', 'admin_notices ' . getenv( 'THEN' ) ) as $hook ) {
    run( $hook );
    $failures[ $hook ] = count( $logged );
}
$file   = fn( $callback ) => ( new ReflectionFunction( $callback ) )->getFileName();
$folder = fn( $callback ) => explode( '/', substr( $file( $callback ), strlen( __DIR__ ) ) )[1];
echo json_encode( array(
    'version'  => defined( 'WooSidecar\Guard\VERSION' ) ? WooSidecar\Guard\VERSION : null,
    'guarding' => array_map( $folder, $hooks['woocommerce_pre_payment_complete'] ?? array() ),
    'notices'  => implode( ' ', $notices ),
    'failures' => $failures,
) );
}
"""


def install(folder, version):
    if version in ONE_FILE:
        folder.mkdir()
        (folder / MAIN).write_text(ONE_FILE[version])
    else:
        shutil.copytree(PLUGIN, folder)


def visit(site, cache="off", woocommerce="8.8.0", then=""):
    """Loads every PHP file at the top of each folder, as WordPress does in mu-plugins."""
    warmed = list(site.iterdir()) if cache == "warm" else []
    for folder in warmed:
        (folder / "alone").touch()
    (site / "index.php").write_text(WORDPRESS)
    settings = [f"opcache.enable={cache != 'off':d}", "opcache.file_update_protection=0"]
    settings += ["display_errors=1", "html_errors=0", "error_reporting=-1"]
    command = [shutil.which("php-cgi"), "-q", f"-T{len(warmed) + 1}", *(f"-d{setting}" for setting in settings)]
    environment = {"WC_VERSION": woocommerce, "THEN": then}
    run = subprocess.run([*command, site / "index.php"], capture_output=True, text=True, timeout=60, env=environment)
    page = run.stdout.rpartition("\n\n")[2]
    return json.loads(page) if page.startswith("{") else page


@pytest.mark.parametrize("cache", ["warm", "off"])
@pytest.mark.parametrize("versions", LINE_UPS, ids="+".join)
def test_only_the_first_copy_works_and_the_admin_is_told_if_it_is_older(tmp_path, versions, cache):
    for place, version in enumerate(versions):
        install(tmp_path / str(place), version)
    page = visit(tmp_path, cache)
    assert (page["version"], page["guarding"]) == (versions[0], ["0"]), page
    is_outranked = versions[0] in ONE_FILE and versions[1] == VERSION
    assert ("Delete woo-sidecar-guard.php from wp-content/mu-plugins" in page["notices"]) == is_outranked


def test_this_php_shows_the_clash_of_two_first_releases(tmp_path):
    for place in "01":
        install(tmp_path / place, "1.0.0")
    assert "WooSidecar\\Guard\\Stored" in visit(tmp_path, "warm")


def test_the_main_file_alone_promises_nothing_and_says_so(tmp_path):
    (tmp_path / "0").mkdir()
    shutil.copy(PLUGIN / MAIN, tmp_path / "0")
    page = visit(tmp_path)
    assert (page["version"], page["guarding"]) == (None, [])
    assert "does nothing without the rest of the plugin" in page["notices"]


def test_on_too_old_a_woocommerce_it_does_nothing_and_says_so(tmp_path):
    install(tmp_path / "0", VERSION)
    page = visit(tmp_path, woocommerce="8.7.2")
    assert (page["guarding"], "needs WooCommerce 8.8" in page["notices"]) == ([], True)


def test_broken_screens_are_read_only_for_wp_admin_and_their_own_route_and_stop_neither(tmp_path):
    install(tmp_path / "0", VERSION)
    for name in ("admin.php", "exchange.php"):
        (tmp_path / "0" / "screens" / name).write_text("<?php this is not PHP")
    failures = visit(tmp_path, then="rest_api_init admin_menu /sidecar/screens")["failures"]
    assert [*failures.values()] == [0, 0, 1, 2]
