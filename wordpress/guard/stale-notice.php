<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/** Tells a person, on the next page that they see, why a status was left as it was. */
final class StaleNotice {
	public static function leave( string $text ): void {
		set_transient( self::key(), $text, HOUR_IN_SECONDS );
	}

	public static function show(): void {
		$text = get_transient( self::key() );
		if ( $text ) {
			delete_transient( self::key() );
			wp_admin_notice( esc_html( $text ), array( 'type' => 'error', 'id' => 'woo-sidecar-stale' ) );
		}
	}

	private static function key(): string {
		return 'woo_sidecar_stale_' . get_current_user_id();
	}
}
