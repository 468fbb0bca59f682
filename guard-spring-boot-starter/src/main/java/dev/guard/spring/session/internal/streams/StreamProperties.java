package dev.guard.spring.session.internal.streams;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The streams that logged-in requests open.
 *
 * @param heartbeat How long a stream of server-sent events may be silent before Guard sends a comment, by which the server
 *     notices a client that has gone. Zero sends none.
 */
@ConfigurationProperties("guard.auth.streams")
public record StreamProperties(@DefaultValue("10s") Duration heartbeat) {}
