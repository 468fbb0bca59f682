package dev.guard.spring.relay.internal;

/** Adds the relay to one family of Spring's HTTP clients. */
public interface ClientAdapter {
    /** Does nothing to an object of another family, or to one that has the relay already. */
    void addTo(Object clientOrBuilder);
}
