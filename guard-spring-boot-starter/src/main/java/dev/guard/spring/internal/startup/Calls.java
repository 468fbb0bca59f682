package dev.guard.spring.internal.startup;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.util.ClassUtils;

/**
 * The methods that a class, its parents and their inner classes call, read from their bytecode.
 *
 * <p>Bytecode does not say on which object a call is made. It is taken to be {@code this} unless the calling method has
 * another object of the class at hand, as when a bean injects its own proxy.
 */
final class Calls {
    private static final Pattern LAMBDA = Pattern.compile("lambda\\$(.+)\\$\\d+|(.+)\\$lambda.*");

    /** @param signature the name and descriptor */
    private record Call(String owner, String signature, Body from) {}

    private final Set<String> ownTypes;
    private final List<Call> calls = new ArrayList<>();

    private Calls(Class<?> type) {
        ownTypes = namesOf(type);
    }

    static Calls madeBy(Class<?> type) {
        Calls found = new Calls(type);
        for (Class<?> level = type; level != null && level.getClassLoader() != null; level = level.getSuperclass()) {
            for (Class<?> member : level.getNestMembers()) {
                if ((member.getName() + "$").startsWith(level.getName() + "$")) {
                    found.read(member);
                }
            }
        }
        return found;
    }

    private void read(Class<?> type) {
        try (InputStream bytes = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            if (bytes != null) {
                new ClassReader(bytes).accept(new Bodies(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            }
        } catch (IOException | IllegalArgumentException unreadable) {
            // A class that is newer than Spring's reader, say. Its calls stay unknown.
        }
    }

    /** The names of the methods that call this one on {@code this}. */
    List<String> onThis(Method method) {
        return callsOf(method, ownTypes)
                .filter(call -> !call.from().hasAnotherInstance)
                .map(call -> call.from().name)
                .toList();
    }

    /** Whether this class calls the method on a bean of that type, which is not {@code this}. */
    boolean onAnother(Method method, Class<?> type) {
        return callsOf(method, namesOf(type))
                .anyMatch(call -> call.from().hasAnotherInstance || !ownTypes.contains(call.owner()));
    }

    private Stream<Call> callsOf(Method method, Set<String> owners) {
        // A call through a generic interface has the descriptor of the bridge method.
        Set<String> signatures = Arrays.stream(method.getDeclaringClass().getDeclaredMethods())
                .filter(each -> BridgeMethodResolver.findBridgedMethod(each).equals(method))
                .map(each -> each.getName() + Type.getMethodDescriptor(each))
                .collect(Collectors.toSet());
        return calls.stream().filter(call -> owners.contains(call.owner()) && signatures.contains(call.signature()));
    }

    private static Set<String> namesOf(Class<?> type) {
        Set<String> names = new HashSet<>();
        if (type != Object.class) {
            names.add(Type.getInternalName(type));
            Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                    .forEach(parent -> names.addAll(namesOf(parent)));
        }
        return names;
    }

    private final class Bodies extends ClassVisitor {
        /** The method that an anonymous or local class stands in. Its calls count as that method's. */
        private @Nullable String enclosing;

        Bodies() {
            super(SpringAsmInfo.ASM_VERSION);
        }

        @Override
        public void visitOuterClass(String owner, @Nullable String method, @Nullable String descriptor) {
            enclosing = method;
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access,
                String name,
                String descriptor,
                @Nullable String signature,
                String @Nullable [] exceptions) {
            if ((access & Opcodes.ACC_BRIDGE) != 0) {
                return null;
            }
            Body body = new Body(
                    LAMBDA.matcher(enclosing == null ? name : enclosing).replaceFirst("$1$2"));
            Arrays.stream(Type.getArgumentTypes(descriptor)).forEach(body::obtains);
            return body;
        }
    }

    private final class Body extends MethodVisitor {
        private final String name;
        private boolean hasAnotherInstance;

        Body(String name) {
            super(SpringAsmInfo.ASM_VERSION);
            this.name = name;
        }

        void obtains(Type type) {
            Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
            hasAnotherInstance |= element.getSort() == Type.OBJECT && ownTypes.contains(element.getInternalName());
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
            // That is how an inner class holds its outer this.
            if (!field.startsWith("this$")) {
                obtains(Type.getType(descriptor));
            }
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            obtains(Type.getObjectType(type));
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean isInterface) {
            obtains(Type.getReturnType(descriptor));
            // The other opcodes call static and private methods, and super.
            if (opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE) {
                calls.add(new Call(owner, method + descriptor, this));
            }
        }

        @Override
        public void visitInvokeDynamicInsn(String method, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle reference) {
                    if (Type.getArgumentTypes(descriptor).length == 0 && reference.getTag() != Opcodes.H_INVOKESTATIC) {
                        // A reference such as Shop::buy captures nothing, and is given its object later.
                        obtains(Type.getObjectType(reference.getOwner()));
                    }
                    calls.add(new Call(reference.getOwner(), reference.getName() + reference.getDesc(), this));
                }
            }
        }
    }
}
