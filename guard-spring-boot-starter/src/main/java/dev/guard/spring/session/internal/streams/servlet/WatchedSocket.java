package dev.guard.spring.session.internal.streams.servlet;

import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.session.internal.UserCheck;
import dev.guard.spring.session.internal.streams.OpenStream;
import dev.guard.spring.session.internal.streams.SessionStreams;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.socket.CloseStatus;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.WebSocketMessage;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.handler.WebSocketHandlerDecorator;

/** Closes one WebSocket when its session ends. A client may ignore that, so its later messages are dropped. */
final class WatchedSocket extends WebSocketHandlerDecorator {
    private final SessionStreams streams;
    private final GuardUser user;
    private final @Nullable UserCheck check;
    private volatile @Nullable OpenStream open;
    private volatile boolean ended;

    WatchedSocket(WebSocketHandler handler, SessionStreams streams, GuardUser user, @Nullable UserCheck check) {
        super(handler);
        this.streams = streams;
        this.user = user;
        this.check = check;
    }

    @Override
    public void afterConnectionEstablished(WebSocketSession socket) throws Exception {
        open = streams.open(user, check, why -> end(socket, why));
        super.afterConnectionEstablished(socket);
    }

    private void end(WebSocketSession socket, Refusal why) {
        ended = true;
        try {
            socket.close(new CloseStatus(SessionStreams.CLOSE_STATUS, why.code()));
        } catch (IOException alreadyBroken) {
            // The container closes a connection that it cannot write to.
        }
    }

    @Override
    public void handleMessage(WebSocketSession socket, WebSocketMessage<?> message) throws Exception {
        if (!ended) {
            super.handleMessage(socket, message);
        }
    }

    @Override
    public void afterConnectionClosed(WebSocketSession socket, CloseStatus status) throws Exception {
        OpenStream opened = open;
        if (opened != null) {
            opened.close();
        }
        super.afterConnectionClosed(socket, status);
    }
}
