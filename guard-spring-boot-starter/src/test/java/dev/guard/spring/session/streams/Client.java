package dev.guard.spring.session.streams;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** One connection, which reads only when it is told to. So it can stall, vanish, or ignore a close. */
final class Client implements AutoCloseable {
    private final Socket socket = new Socket();
    private final DataInputStream in;
    private String head = "";
    private final StringBuilder body = new StringBuilder();

    Client(int port, String requestLine, String... headers) {
        try {
            socket.setReceiveBufferSize(4096);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            socket.setSoTimeout(15_000);
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 512));
            String request =
                    requestLine + " HTTP/1.1\r\nHost: shop.test\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static Client webSocket(int port, String path, String... headers) {
        return new Client(
                port,
                "GET " + path,
                "Connection: Upgrade",
                "Upgrade: WebSocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
                String.join("\r\n", headers));
    }

    /** The status line and the headers, in lower case. */
    String head() throws IOException {
        while (!head.endsWith("\n\n")) {
            head += line().toLowerCase(Locale.ROOT) + "\n";
        }
        return head;
    }

    int status() throws IOException {
        return Integer.parseInt(head().substring(9, 12));
    }

    /** Reads on until the body has this text, and gives all of it so far. */
    String until(String text) throws IOException {
        while (body.indexOf(text) < 0) {
            if (!readChunk()) {
                throw new EOFException("The body ended before '" + text + "': " + head + body);
            }
        }
        return body.toString();
    }

    /** The whole body, which must end in good order. Heartbeats would keep a read from ever timing out. */
    String toTheEnd() throws IOException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(15);
        while (readChunk()) {
            if (System.nanoTime() > deadline) {
                throw new IOException("The stream goes on");
            }
        }
        return body.toString();
    }

    private boolean readChunk() throws IOException {
        if (!head().contains("chunked")) {
            return false;
        }
        int size = Integer.parseInt(line(), 16);
        body.append(new String(in.readNBytes(size), StandardCharsets.UTF_8));
        line();
        return size > 0;
    }

    /** The text of the next frame, or the status and the reason if it is a close. */
    String frame() throws IOException {
        head();
        int opcode = in.readUnsignedByte() & 15;
        int length = in.readUnsignedByte();
        length = length == 126 ? in.readUnsignedShort() : length;
        return opcode == 8
                ? in.readUnsignedShort() + " " + new String(in.readNBytes(length - 2), StandardCharsets.UTF_8)
                : new String(in.readNBytes(length), StandardCharsets.UTF_8);
    }

    /** A short text frame, masked with zeros. */
    void send(String text) throws IOException {
        socket.getOutputStream().write(new byte[] {(byte) 0x81, (byte) (0x80 | text.length()), 0, 0, 0, 0});
        socket.getOutputStream().write(text.getBytes(StandardCharsets.US_ASCII));
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.readUnsignedByte(); next != '\n'; next = in.readUnsignedByte()) {
            line.append((char) next);
        }
        return line.toString().strip();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
