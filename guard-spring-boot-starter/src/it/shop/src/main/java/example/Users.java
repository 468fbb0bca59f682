package example;

import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.web.server.ResponseStatusException;

/** In place of a user table: every name has the same password, and "boss" is an admin. */
@Service
class Users {
    private final String password;

    Users(@Value("${shop.password}") String password) {
        this.password = password;
    }

    /** These names match exactly. With a user table, this is the id of the account that the name finds. */
    public String lockKey(String username) {
        return username;
    }

    User verify(String username, String given) {
        if (!password.equals(given)) {
            throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
        }
        return new User(username, username.equals("boss") ? List.of("admin") : List.of());
    }
}
