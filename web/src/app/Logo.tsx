export function Logo() {
  return (
    <span class="logo">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="9" />
        <path d="M24.8 17.5A9 9 0 1 1 18.5 7.4M12.5 14.5 16 18l8.5-9" />
      </svg>
      Duly
    </span>
  );
}
