/** Guard's checks in springdoc's OpenAPI document. */
@NullMarked
package dev.guard.spring.openapi.internal;

import org.jspecify.annotations.NullMarked;
