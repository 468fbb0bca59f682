package dev.guard.spring.internal.startup;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Copies a class so that it shows where the operands of each call come from. The copy is only read, never loaded.
 *
 * <p>Bytecode does not say on which object a call is made, but ASM can work out the types on the stack at the target of a
 * jump, which it calls a frame. So the copy casts {@code this} and each parameter to a type of its own, and jumps to each call.
 */
final class Origins extends ClassVisitor {
    /** The type of the bean's own {@code this}, also as an inner class holds it. */
    static final String THIS = "<this>";

    private final Set<String> ownTypes;
    private boolean isOwnType;

    private Origins(ClassWriter copy, Set<String> ownTypes) {
        super(SpringAsmInfo.ASM_VERSION, copy);
        this.ownTypes = ownTypes;
    }

    /** @param ownTypes the internal names of the bean's class, its parents and its interfaces */
    static ClassReader marked(ClassReader original, Set<String> ownTypes) {
        ClassWriter copy = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
            /** A value that has two origins has no known one. */
            @Override
            protected String getCommonSuperClass(String one, String other) {
                return Type.getInternalName(Object.class);
            }
        };
        original.accept(new Origins(copy, ownTypes), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        return new ClassReader(copy.toByteArray());
    }

    /** The type of the parameter that a call's operand becomes. The object of a call is its operand 0. */
    static String parameter(int operand) {
        return "<parameter " + operand + ">";
    }

    @Override
    public void visit(
            int version,
            int access,
            String name,
            @Nullable String signature,
            @Nullable String parent,
            String @Nullable [] interfaces) {
        isOwnType = ownTypes.contains(name);
        super.visit(version, access, name, signature, parent, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        int first = (access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
        Map<Integer, String> bySlot = new HashMap<>(first == 1 && isOwnType ? Map.of(0, THIS) : Map.of());
        int slot = first;
        int operand = first;
        for (Type type : Type.getArgumentTypes(descriptor)) {
            if (isOwn(type)) {
                bySlot.put(slot, parameter(operand));
            }
            slot += type.getSize();
            operand++;
        }
        return new Marker(super.visitMethod(access, name, descriptor, signature, exceptions), bySlot);
    }

    private boolean isOwn(Type type) {
        return type.getSort() == Type.OBJECT && ownTypes.contains(type.getInternalName());
    }

    private final class Marker extends MethodVisitor {
        private final Map<Integer, String> bySlot;

        Marker(MethodVisitor copy, Map<Integer, String> bySlot) {
            super(SpringAsmInfo.ASM_VERSION, copy);
            this.bySlot = bySlot;
        }

        @Override
        public void visitVarInsn(int opcode, int slot) {
            super.visitVarInsn(opcode, slot);
            if (opcode == Opcodes.ALOAD && bySlot.containsKey(slot)) {
                super.visitTypeInsn(Opcodes.CHECKCAST, bySlot.get(slot));
            }
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
            super.visitFieldInsn(opcode, owner, field, descriptor);
            if (opcode == Opcodes.GETFIELD && field.startsWith("this$") && isOwn(Type.getType(descriptor))) {
                super.visitTypeInsn(Opcodes.CHECKCAST, THIS);
            }
        }

        /** The class's own cast would erase an origin. */
        @Override
        public void visitTypeInsn(int opcode, String type) {
            if (opcode != Opcodes.CHECKCAST || !ownTypes.contains(type)) {
                super.visitTypeInsn(opcode, type);
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean isInterface) {
            askForAFrame();
            super.visitMethodInsn(opcode, owner, method, descriptor, isInterface);
        }

        @Override
        public void visitInvokeDynamicInsn(String method, String descriptor, Handle bootstrap, Object... arguments) {
            askForAFrame();
            super.visitInvokeDynamicInsn(method, descriptor, bootstrap, arguments);
        }

        private void askForAFrame() {
            Label next = new Label();
            super.visitJumpInsn(Opcodes.GOTO, next);
            super.visitLabel(next);
        }
    }
}
