package dev.guard.upgrade;

/**
 * The second half of a case. The first half is a method that stores something through the release's node, and returns
 * this. It runs when that node has been killed, and a node of the working tree has taken its place.
 */
@FunctionalInterface
interface Afterwards {
    void check(Node current);
}
