// The bundler gives these files as their text.

declare module "*.ll" {
  const text: string;
  export default text;
}

declare module "*.mir" {
  const text: string;
  export default text;
}
