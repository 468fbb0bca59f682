/** What Spring's ahead-of-time processing needs to know about Guard. It runs only while an application is built. */
@NullMarked
package dev.guard.spring.internal.aot;

import org.jspecify.annotations.NullMarked;
