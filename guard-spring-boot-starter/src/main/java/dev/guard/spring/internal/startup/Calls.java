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
import java.util.stream.IntStream;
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

/** The methods that a class, its parents and their inner classes call, read from their bytecode. */
final class Calls {
    /** Compilers name what they make of a method {@code lambda$buy$0}, {@code buy$lambda$0} or {@code buy$suspendImpl}. */
    private static final Pattern GENERATED = Pattern.compile("lambda\\$(.+)\\$\\d+|(.+?)\\$(?:lambda|suspendImpl).*");

    /**
     * @param signature the name and descriptor
     * @param name of the method in the source code
     */
    private record Body(String owner, String signature, String name) {}

    /**
     * @param isVirtual false for a static or private method, and for {@code super}
     * @param operands their {@link Origins}. A lambda or a method reference has those that it captures
     */
    private record Call(String owner, String signature, boolean isVirtual, List<?> operands, Body from) {
        boolean has(int operand, String origin) {
            return operand < operands.size() && origin.equals(operands.get(operand));
        }
    }

    private final Class<?> type;
    private final Set<String> ownTypes;
    private final Set<String> classesRead = new HashSet<>();
    private final List<Call> calls = new ArrayList<>();

    Calls(Class<?> type) {
        this.type = type;
        this.ownTypes = namesOf(type);
        for (Class<?> level = type; level != null && level.getClassLoader() != null; level = level.getSuperclass()) {
            read(Type.getInternalName(level));
        }
    }

    private void read(String name) {
        try (InputStream bytes = classesRead.add(name) ? type.getResourceAsStream("/" + name + ".class") : null) {
            if (bytes != null) {
                Origins.marked(new ClassReader(bytes), ownTypes).accept(new Bodies(name), ClassReader.EXPAND_FRAMES);
            }
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException unreadable) {
            // A class that is newer than Spring's reader, say, or too large to copy. Its calls stay unknown.
        }
    }

    /** The names of the methods that call this one on {@code this}. */
    List<String> onThis(Method method) {
        return callsOf(method, ownTypes)
                .flatMap(call -> givingThis(call, 0, new HashSet<>()))
                .toList();
    }

    /**
     * The methods whose {@code this} becomes this operand. It may pass through parameters on its way: Kotlin makes a static
     * method of a lambda, of an open suspend function, and of a call with default arguments.
     */
    private Stream<String> givingThis(Call call, int operand, Set<Call> followed) {
        if (call.has(operand, Origins.THIS)) {
            return Stream.of(call.from().name());
        }
        return calls.stream()
                .filter(outer -> outer.owner().equals(call.from().owner())
                        && outer.signature().equals(call.from().signature()))
                .flatMap(outer -> IntStream.range(0, outer.operands().size())
                        .filter(index -> call.has(operand, Origins.parameter(index)) && followed.add(outer))
                        .boxed()
                        .flatMap(index -> givingThis(outer, index, followed)));
    }

    /** Whether this class may call the method on a bean of that type, which is not {@code this}. */
    boolean onAnother(Method method, Class<?> beanType) {
        return callsOf(method, namesOf(beanType)).anyMatch(call -> !call.has(0, Origins.THIS));
    }

    private Stream<Call> callsOf(Method method, Set<String> owners) {
        // A call through a generic interface has the descriptor of the bridge method.
        Set<String> signatures = Arrays.stream(method.getDeclaringClass().getDeclaredMethods())
                .filter(each -> BridgeMethodResolver.findBridgedMethod(each).equals(method))
                .map(each -> each.getName() + Type.getMethodDescriptor(each))
                .collect(Collectors.toSet());
        return calls.stream()
                .filter(call ->
                        call.isVirtual() && owners.contains(call.owner()) && signatures.contains(call.signature()));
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
        private final String owner;

        /** The method that an anonymous or local class stands in. Its calls count as that method's. */
        private @Nullable String enclosing;

        Bodies(String owner) {
            super(SpringAsmInfo.ASM_VERSION);
            this.owner = owner;
        }

        @Override
        public void visitOuterClass(String outer, @Nullable String method, @Nullable String descriptor) {
            enclosing = method;
        }

        @Override
        public void visitInnerClass(String name, @Nullable String outer, @Nullable String simpleName, int access) {
            if (name.startsWith(owner + "$")) {
                read(name);
            }
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access,
                String name,
                String descriptor,
                @Nullable String signature,
                String @Nullable [] exceptions) {
            String written =
                    GENERATED.matcher(enclosing == null ? name : enclosing).replaceFirst("$1$2");
            return (access & Opcodes.ACC_BRIDGE) == 0 ? new Code(new Body(owner, name + descriptor, written)) : null;
        }
    }

    private final class Code extends MethodVisitor {
        private final Body body;
        private List<?> stack = List.of();

        Code(Body body) {
            super(SpringAsmInfo.ASM_VERSION);
            this.body = body;
        }

        @Override
        public void visitFrame(int kind, int localCount, Object[] locals, int depth, Object[] types) {
            stack = Arrays.asList(Arrays.copyOf(types, depth));
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean isInterface) {
            boolean isVirtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
            int operands = Type.getArgumentTypes(descriptor).length + (opcode == Opcodes.INVOKESTATIC ? 0 : 1);
            calls.add(new Call(owner, method + descriptor, isVirtual, top(operands), body));
        }

        @Override
        public void visitInvokeDynamicInsn(String method, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle target) {
                    boolean isVirtual =
                            target.getTag() == Opcodes.H_INVOKEVIRTUAL || target.getTag() == Opcodes.H_INVOKEINTERFACE;
                    List<?> captured = top(Type.getArgumentTypes(descriptor).length);
                    calls.add(new Call(
                            target.getOwner(), target.getName() + target.getDesc(), isVirtual, captured, body));
                }
            }
        }

        private List<?> top(int count) {
            return stack.subList(stack.size() - count, stack.size());
        }
    }
}
