<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/** The calls that led to the hook that is running now. */
final class Callers {
	/** Each as `Class::method` or `function`, innermost first. */
	private array $all = array();
	/** Those that led here with no other hook between. Code beyond a hook did not ask for what the hook's callback does. */
	private array $direct = array();
	/** The file that the request began in, if no other hook lies between. */
	public string $script = '';

	public function __construct() {
		$hooks = 0;
		foreach ( debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS ) as $frame ) {
			$call        = isset( $frame['class'] ) ? "{$frame['class']}::{$frame['function']}" : $frame['function'];
			$hooks      += (int) ( 'WP_Hook::apply_filters' === $call );
			$this->all[] = $call;
			if ( 1 === $hooks ) {
				$this->direct[] = $call;
			}
		}
		$this->script = 1 === $hooks ? wp_normalize_path( $frame['file'] ?? '' ) : '';
	}

	/** Whether a direct caller starts with one of these names. */
	public function include( string ...$names ): bool {
		$pattern = implode( '|', array_map( 'preg_quote', $names ) );
		return (bool) preg_grep( "/^($pattern)/i", $this->direct );
	}

	/** Whether a direct caller is a method of this class, or of one that extends it. */
	public function include_a( string $class ): bool {
		return (bool) array_filter( $this->direct, fn( $call ) => is_a( (string) strstr( $call, '::', true ), $class, true ) );
	}

	/** Whether a method of this name is running, however many hooks lie between. */
	public function are_inside( string $method ): bool {
		return (bool) preg_grep( "/::$method$/", $this->all );
	}
}
