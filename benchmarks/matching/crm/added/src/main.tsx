import './seed';
import { createRoot } from 'react-dom/client';
import { CRM } from './root/CRM';

createRoot(document.getElementById('root')!).render(<CRM logo="/logo.svg" disableTelemetry />);
