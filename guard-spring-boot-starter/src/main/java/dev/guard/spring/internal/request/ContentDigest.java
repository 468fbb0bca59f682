package dev.guard.spring.internal.request;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The SHA-256 of a body or an upload, taken as its bytes go by. It keeps none of them. */
public final class ContentDigest {

    private final MessageDigest digest;

    public ContentDigest() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Reads a stream to its end, and closes it. */
    public static String of(InputStream content) throws IOException {
        ContentDigest digest = new ContentDigest();
        try (InputStream tapped = digest.tap(content)) {
            tapped.transferTo(OutputStream.nullOutputStream());
        }
        return digest.finish();
    }

    /** Adds the bytes that remain in the buffer, and leaves its position alone. */
    public ContentDigest add(ByteBuffer bytes) {
        digest.update(bytes.duplicate());
        return this;
    }

    /**
     * A stream that adds what is read from it. Each read is filled, so that how far a parser reads past the end of its
     * value depends on the content alone, and not on how the network cut it up.
     */
    public InputStream tap(InputStream source) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                int next = source.read();
                if (next >= 0) {
                    digest.update((byte) next);
                }
                return next;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = source.readNBytes(buffer, offset, length);
                digest.update(buffer, offset, count);
                return count == 0 && length > 0 ? -1 : count;
            }

            @Override
            public void close() throws IOException {
                source.close();
            }
        };
    }

    /** Ends the digest, and gives it in hexadecimal. */
    public String finish() {
        return HexFormat.of().formatHex(digest.digest());
    }
}
