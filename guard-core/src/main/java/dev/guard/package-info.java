/**
 * What the three features share: the refusal that each of them throws.
 *
 * <p>The value types of the features give the same JSON through every common library, with no annotations. Jackson and
 * fastjson2 read getters, and Gson reads fields. So a value type is a record where its components are
 * exactly its JSON. Any other has one getter for each field that is not transient. Both keep a time as text or a number,
 * since Gson cannot read the fields of {@code java.time}.
 */
@NullMarked
package dev.guard;

import org.jspecify.annotations.NullMarked;
