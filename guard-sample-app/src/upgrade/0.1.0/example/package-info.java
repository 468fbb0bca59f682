/**
 * The application of the upgrade test. Each release's folder adds what that release could store, and the test compiles
 * the same sources against the release and against the working tree. So a name in them, which may be part of a stored
 * key, is the same on both sides.
 */
@NullMarked
package example;

import org.jspecify.annotations.NullMarked;
