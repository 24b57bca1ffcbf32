<?php
/** Deleting the plugin deletes what its screens showed. The sidecar sends it again if they come back. */

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

require_once __DIR__ . '/woo-sidecar-screens/tables.php';
WooSidecar\Screens\Tables::drop();
